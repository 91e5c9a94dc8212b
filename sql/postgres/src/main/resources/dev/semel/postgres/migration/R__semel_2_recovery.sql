-- The list of unsettled runs, and steps. It changes no row or column of semel_record, and may be run twice.
-- Run it as the owner of semel_record. Semel's user needs select, insert, update and delete on both new tables.

-- One row for each listed run. It counts while its record has that owner, and is completed only if this row says so.
create table if not exists semel_unsettled (
  namespace  text collate "C" not null,
  reference  text collate "C" not null,
  owner      bigint not null,
  -- lapsed, taken (by an owner that has not been lost yet) or completed (with a result in doubt)
  state      text not null,
  -- Milliseconds since 1970
  started_at bigint not null,
  -- The record's, as of this row's last change
  expires_at timestamptz not null,
  -- Who follows the run up, and from when
  queue      text collate "C",
  due_at     timestamptz not null,
  primary key (namespace, reference)
);

-- Its condition is always true. It keeps the planner from taking this index for a look-up by key.
create index if not exists semel_unsettled_started_at on semel_unsettled (namespace, started_at, reference)
  where started_at >= 0;
create index if not exists semel_unsettled_due_at on semel_unsettled (namespace, queue, due_at) where queue is not null;
create index if not exists semel_unsettled_expires_at on semel_unsettled (expires_at);

-- The steps of resumable runs. A row counts while its record is unfinished.
create table if not exists semel_step (
  namespace text collate "C" not null,
  reference text collate "C" not null,
  number    int not null,
  data      bytea not null,
  primary key (namespace, reference, number)
);

-- The index that finds lost runs. Listing a run sets its lease_ends_at to -infinity, which takes it out.
-- Building it here reads semel_record once, and writes to that table wait meanwhile. So on a large table
-- run the same statement first as "create index concurrently", outside a transaction.
do $$
declare
  timeout text := current_setting('lock_timeout');
begin
  if (select not indisvalid from pg_index where indexrelid = to_regclass('semel_record_unfinished')) then
    raise 'The index semel_record_unfinished is not valid. Let its build end, or drop it if that has failed.';
  end if;
  -- Claims queue behind a request for this lock, so it never waits for long.
  perform set_config('lock_timeout', '100ms', true);
  for try in 1..200 loop
    exit when to_regclass('semel_record_unfinished') is not null;
    begin
      create index semel_record_unfinished on semel_record (namespace, lease_ends_at)
        where state in ('running', 'abandoned') and lease_ends_at > '-infinity';
    exception when lock_not_available then
      if try = 200 then
        raise;
      end if;
      perform pg_sleep(0.5);
    end;
  end loop;
  perform set_config('lock_timeout', timeout, true);
end
$$;
