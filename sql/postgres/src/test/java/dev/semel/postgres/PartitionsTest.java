package dev.semel.postgres;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import org.junit.jupiter.api.Test;

class PartitionsTest {
  private static final String TABLE =
      "create table semel_record (namespace text, reference text, state text, owner bigint,"
          + " lease_ends_at timestamptz, expires_at timestamptz, data bytea, ";

  @Test
  void purgeTakesOnlyExpiredRowsFromPartitionedTable() throws Exception {
    Database database =
        PostgresServer.shared()
            .newDatabase(
                TABLE + "primary key (namespace, reference)) partition by list (namespace)",
                "create table old partition of semel_record for values in ('old')",
                "create table others partition of semel_record default");
    try (var app = new Deployment(Deployment.Source.URL, database.url())) {
      for (int i = 0; i < 25; i++) {
        app.run(app.leased, "key-" + i);
        app.run(app.transactional, "key-" + i);
      }
      database.execute(
          "insert into semel_record select 'old', n::text, 'completed', n, now(), now(), '' from"
              + " generate_series(1, 1200) n");
      until(() -> database.count("old") == 0);

      for (int i = 0; i < 25; i++) {
        var replay = new Outcome.Done<>("key-" + i, true);
        assertThat(app.run(app.leased, "key-" + i)).isEqualTo(replay);
        assertThat(app.run(app.transactional, "key-" + i)).isEqualTo(replay);
      }
    }
  }

  @Test
  void tableWhoseKeysAreNotUniqueStopsStartUp() {
    Database database =
        PostgresServer.shared()
            .newDatabase(
                TABLE
                    + "primary key (namespace, reference, expires_at)) partition by range"
                    + " (expires_at)",
                "create table always partition of semel_record default");

    assertThatThrownBy(() -> Semel.builder().store(database.url()).build().close())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("primary key (namespace, reference)", "partition");
  }
}
