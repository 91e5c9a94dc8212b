package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.DatabaseFamily;
import dev.semel.internal.transaction.WatchedConnection.Watcher;
import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.UnexpectedRollbackException;

/** Follows the statements of a run, for what one service would leave behind for the next. */
final class RequestStatements implements Watcher {
  private final boolean isMySql;
  private final OldSnapshot snapshot;
  private final WrittenTables tables;
  private final LocalSettings settings;
  private boolean inService;
  private boolean hasWritten;
  private boolean serviceHasWritten;
  private @Nullable String whyDoomed;

  /** A statement is mostly run just after it has been prepared, and a batch many times. */
  private SqlText last = new SqlText("", "");

  RequestStatements(Connection connection) throws SQLException {
    isMySql = DatabaseFamily.of(connection) == DatabaseFamily.MYSQL;
    var storedCode = new StoredCode(connection);
    snapshot = new OldSnapshot(connection, storedCode);
    tables = new WrittenTables(storedCode);
    settings = new LocalSettings(connection);
  }

  boolean hasWritten() {
    return hasWritten;
  }

  boolean serviceHasWritten() {
    return serviceHasWritten;
  }

  void serviceBegins(Isolation asked) {
    inService = true;
    serviceHasWritten = false;
    snapshot.serviceBegins(asked);
  }

  void serviceEnds() throws SQLException {
    inService = false;
    snapshot.serviceEnds();
    tables.serviceEnds();
    settings.putBack();
  }

  /**
   * A write would be lost from now on, though the handler may give the answer that it would have.
   */
  void refuseWrites(String why) {
    whyDoomed = why;
  }

  /** For the connection of a service that has suspended the run's transaction. */
  Watcher apart() {
    return isMySql
        ? (sql, parameters) -> {
          tables.runsApart(read(sql));
          snapshot.runsApart(read(sql));
        }
        : NONE;
  }

  @Override
  public String rewrite(String sql) throws SQLException {
    return isMySql ? snapshot.rewrite(read(sql)) : sql;
  }

  @Override
  public void runs(String sql, Map<Integer, Object> parameters) throws SQLException {
    SqlText text = read(sql);
    if (whyDoomed != null && text.mayWrite()) {
      String message = "This write would be rolled back. " + whyDoomed;
      throw new UnexpectedRollbackException(message, Refusal.because(message));
    }
    if (isMySql) {
      snapshot.runs(text);
      tables.runs(text, inService);
    } else if (inService) {
      settings.runs(text, parameters);
    }
    if (inService) {
      serviceHasWritten = serviceHasWritten || text.mayWrite();
      hasWritten |= serviceHasWritten;
    } else if (text.mayWrite()) {
      OutsideLocks.requireNone();
      hasWritten = true;
    }
  }

  @Override
  public void failed(SQLException failure) {
    snapshot.failed(failure);
  }

  private SqlText read(String sql) {
    if (!last.text().equals(sql)) {
      last = SqlText.of(sql, isMySql);
    }
    return last;
  }
}
