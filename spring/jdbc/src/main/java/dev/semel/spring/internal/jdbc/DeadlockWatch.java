package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.DatabaseFamily;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sees whether MySQL has rolled a caller's transaction back, at a deadlock that the caller caught.
 * The commit then succeeds, and saves only what came later. The savepoint of this watch is gone.
 */
final class DeadlockWatch {
  private record Key(ConnectionHolder holder) {}

  private final Key key;
  private boolean asked;
  private boolean intact;

  private DeadlockWatch(Key key) {
    this.key = key;
    intact = execute("savepoint semel_caller");
  }

  /** One for each of this thread's transactions on MySQL, which all runs in it share. */
  static List<DeadlockWatch> ofThisThread() {
    return List.copyOf(TransactionSynchronizationManager.getResourceMap().values()).stream()
        .filter(ConnectionHolder.class::isInstance)
        .flatMap(holder -> of(new Key((ConnectionHolder) holder)).stream())
        .toList();
  }

  /** Comes just before the commit. */
  boolean sawRollback() {
    if (!asked) {
      asked = true;
      intact = intact && execute("release savepoint semel_caller");
    }
    return !intact;
  }

  void close() {
    TransactionSynchronizationManager.unbindResourceIfPossible(key);
  }

  private static Optional<DeadlockWatch> of(Key key) {
    if (TransactionSynchronizationManager.getResource(key) instanceof DeadlockWatch watch) {
      return Optional.of(watch);
    }
    if (!canWatch(key.holder())) {
      return Optional.empty();
    }
    var watch = new DeadlockWatch(key);
    TransactionSynchronizationManager.bindResource(key, watch);
    return Optional.of(watch);
  }

  /** Releasing an earlier savepoint, as {@code NESTED} does, would take this one with it. */
  private static boolean canWatch(ConnectionHolder holder) {
    if (holder.getConnectionHandle() == null) {
      return false;
    }
    try {
      Connection connection = holder.getConnection();
      return DatabaseFamily.of(connection) == DatabaseFamily.MYSQL
          && !connection.getAutoCommit()
          && Integer.valueOf(0).equals(PrivateField.SAVEPOINT_COUNTER.of(holder));
    } catch (SQLException broken) {
      // Its commit fails too.
      return false;
    }
  }

  private boolean execute(String sql) {
    try (Statement statement = key.holder().getConnection().createStatement()) {
      statement.execute(sql);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
