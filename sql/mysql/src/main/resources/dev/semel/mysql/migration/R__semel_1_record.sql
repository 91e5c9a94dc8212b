-- One row for each key. A row whose expires_at has passed counts as absent, purged or not.
-- Times are in UTC. Names are bytes, so that no collation takes two of them for one.
create table if not exists semel_record (
  namespace     varbinary(64) not null,
  reference     varbinary(64) not null,
  -- running, abandoned or completed. Or released, which only keeps a late claim from landing.
  state         varbinary(16) not null,
  owner         bigint not null,
  lease_ends_at datetime(6) not null,
  expires_at    datetime(6) not null,
  data          longblob not null,
  -- The namespace while the run is in the operators' list, and its start in milliseconds since 1970.
  listed_in     varbinary(64),
  started_at    bigint not null default 0,
  -- Who looks at the run next, and from when.
  queue         varbinary(128),
  due_at        datetime(6),
  -- All who have owned an unfinished run that may have steps, in order and between commas.
  owners        mediumblob,
  primary key (namespace, reference),
  index semel_record_expires_at (expires_at),
  index semel_record_listed (listed_in, started_at, reference),
  index semel_record_queue (queue, due_at)
) engine = InnoDB;

-- The steps of resumable runs. A row counts while its owner is among the owners of its record.
create table if not exists semel_step (
  namespace       varbinary(64) not null,
  reference       varbinary(64) not null,
  owner           bigint not null,
  number          int not null,
  data            longblob not null,
  -- True if the server committed the step's transaction before the step had finished.
  committed_early boolean not null,
  -- When the purge next asks whether the row still counts.
  check_at        datetime(6) not null,
  primary key (namespace, reference, owner, number),
  index semel_step_check_at (check_at)
) engine = InnoDB;
