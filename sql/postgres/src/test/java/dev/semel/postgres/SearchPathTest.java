package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pooled connection keeps the search path that its last user gave it. */
class SearchPathTest {
  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,false", "true,true"})
  void pathThatIsNotPutBackHidesNoRecord(boolean transactional, boolean tenantHasTable)
      throws SQLException {
    Database database = PostgresServer.shared().newDatabase("create schema north");
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl(database.url());
      pool.setMaximumPoolSize(1);
      try (Semel semel = Semel.builder().store(PostgresStore.using(pool)).build()) {
        Operation<Integer> book =
            semel.operation("book", Integer.class).with("transactional", "" + transactional);
        book.run("before", attempt -> 1);
        if (tenantHasTable) {
          database.execute("create table north.semel_record (like semel_record including all)");
        }

        setSchema(pool, "north");
        assertThat(book.run("before", attempt -> 2)).isEqualTo(new Outcome.Done<>(1, true));
        assertThat(book.run("during", attempt -> 1)).isEqualTo(new Outcome.Done<>(1, false));
        // A tenant's transactions keep their records in its own table, if it has one.
        boolean isTenants = transactional && tenantHasTable;
        if (isTenants) {
          assertThat(database.count("north.semel_record")).isOne();
        }
        setSchema(pool, isTenants ? "north" : "public");
        assertThat(book.run("during", attempt -> 2)).isEqualTo(new Outcome.Done<>(1, true));
      }
    }
  }

  private static void setSchema(HikariDataSource pool, String schema) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setSchema(schema);
    }
  }
}
