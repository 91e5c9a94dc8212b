-- One row for each key. A row whose expires_at has passed counts as absent, purged or not.
-- The script may be run twice. Where the table is there already, it takes no lock on it.
do $$
begin
  if to_regclass('semel_record') is not null then
    return;
  end if;

  create table semel_record (
    namespace     text collate "C" not null,
    reference     text collate "C" not null,
    -- running, abandoned or completed; or released, which only keeps a late claim from landing
    state         text not null,
    owner         bigint not null,
    lease_ends_at timestamptz not null,
    expires_at    timestamptz not null,
    data          bytea not null,
    primary key (namespace, reference)
  );

  -- The data is already compressed.
  alter table semel_record alter column data set storage external;

  create index semel_record_expires_at on semel_record (expires_at);
end
$$;
