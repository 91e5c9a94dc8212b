package dev.semel.postgres.internal;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgConnection;

/** Statements that travel in one round trip. Every value is bound. */
final class Statements {
  /**
   * With {@code synchronous_commit} off, a crash would lose a claim whose handler has run. Any
   * other value is left as it is. This comes last, so that no reader has to pass over its result.
   */
  private static final String BE_DURABLE =
      "select set_config('synchronous_commit', 'local', true) where"
          + " current_setting('synchronous_commit') = 'off'";

  private final StringBuilder text = new StringBuilder();
  private final List<@Nullable Object> values = new ArrayList<>();

  private boolean isStoresOwn;

  /** Reads the results, with a cursor that stands before the first. */
  interface Reader<T> {
    T read(Results results) throws SQLException;
  }

  /**
   * Begins a transaction of the store's own. Each statement must see what was committed before it,
   * whatever the database's default. The timeouts are the server's, as a backend that waits for a
   * lock does not notice that its client has gone.
   */
  static Statements begin() {
    var sql = new Statements();
    sql.isStoresOwn = true;
    return sql.add("set transaction isolation level read committed")
        .add("set local lock_timeout = '10ms'")
        .add("set local statement_timeout = '4s'");
  }

  /**
   * The same for statements on listings or steps. Those tables are often empty, and a plan that was
   * made then would go on reading all rows while they fill.
   */
  static Statements beginByKey() {
    return begin().add("set local enable_seqscan = off");
  }

  /**
   * The same for those that read the first rows of an index. Only a plain index scan stops there,
   * and marks the dead entries that it passes. No estimate is a reason to compile them.
   */
  static Statements beginScan() {
    return beginByKey().add("set local enable_bitmapscan = off").add("set local jit = off");
  }

  Statements add(String statement, @Nullable Object... parameters) {
    return append(text.isEmpty() ? statement : ";\n" + statement, parameters);
  }

  /** Continues the last statement. */
  Statements append(String more, @Nullable Object... parameters) {
    text.append(more);
    Collections.addAll(values, parameters);
    return this;
  }

  Statements commit() {
    return (isStoresOwn ? add(BE_DURABLE) : this).add("commit");
  }

  <T> T run(Connection connection, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = prepare(connection, text.toString())) {
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i));
      }
      return reader.read(new Results(statement));
    }
  }

  /**
   * With {@code prepareThreshold=-1} the driver describes statements before it runs them, and then
   * reports an empty result for one that has none. A statement takes that setting when it is made.
   */
  private static PreparedStatement prepare(Connection connection, String text) throws SQLException {
    PgConnection driver =
        connection.isWrapperFor(PgConnection.class) ? connection.unwrap(PgConnection.class) : null;
    if (driver == null || (driver.getPrepareThreshold() >= 0 && !driver.getForceBinary())) {
      return connection.prepareStatement(text);
    }
    int threshold = driver.getPrepareThreshold();
    boolean forceBinary = driver.getForceBinary();
    driver.setPrepareThreshold(Math.abs(threshold));
    driver.setForceBinary(false);
    try {
      return connection.prepareStatement(text);
    } finally {
      driver.setPrepareThreshold(threshold);
      driver.setForceBinary(forceBinary);
    }
  }

  /** The rows of those statements that return any, in their order. */
  static final class Results {
    private final PreparedStatement statement;
    private boolean hasRows;
    private boolean taken;

    private Results(PreparedStatement statement) throws SQLException {
      this.statement = statement;
      hasRows = statement.execute();
    }

    ResultSet next() throws SQLException {
      while (taken || (!hasRows && statement.getUpdateCount() >= 0)) {
        taken = false;
        hasRows = statement.getMoreResults();
      }
      taken = true;
      return requireNonNull(statement.getResultSet());
    }

    /** Whether the next result has a row. */
    boolean any() throws SQLException {
      return next().next();
    }

    int count() throws SQLException {
      ResultSet count = next();
      return count.next() ? count.getInt(1) : 0;
    }

    Results skip() throws SQLException {
      var unused = next();
      return this;
    }
  }
}
