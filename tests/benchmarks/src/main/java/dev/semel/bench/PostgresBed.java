package dev.semel.bench;

import dev.semel.rig.PostgresServer;
import java.util.stream.Stream;

/** PostgreSQL as the benchmarks run it. */
final class PostgresBed {
  static final String PURCHASES = "create table purchase (id bigserial primary key, customer text)";

  private PostgresBed() {}

  /** Each commit is synced. */
  static PostgresServer start() {
    return new PostgresServer("fsync=on", "max_wal_size=4GB");
  }

  static Stream<Long> processes(PostgresServer postgres) {
    ProcessHandle server = ProcessHandle.of(postgres.pid()).orElseThrow();
    return Stream.concat(Stream.of(server), server.children()).map(ProcessHandle::pid);
  }
}
