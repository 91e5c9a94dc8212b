package dev.semel.spring.internal.jdbc;

import dev.semel.spring.internal.ClassPath;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Tells whether what has been written so far in the current transaction was really committed. */
final class CommitWatch implements TransactionSynchronization {
  private static final boolean HAS_JDBC =
      ClassPath.has("org.springframework.jdbc.datasource.ConnectionHolder");

  private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Consumer<Boolean> committed;
  private final List<DeadlockWatch> deadlocks = HAS_JDBC ? DeadlockWatch.ofThisThread() : List.of();
  private boolean aborted;
  private boolean told;

  CommitWatch(Consumer<Boolean> committed) {
    this.committed = committed;
  }

  /** Whether the current transaction, and not one that is suspended, is to tell this listener. */
  static boolean isRegistered(Consumer<Boolean> committed) {
    return TransactionSynchronizationManager.isSynchronizationActive()
        && TransactionSynchronizationManager.getSynchronizations().stream()
            .anyMatch(
                each -> each instanceof CommitWatch watch && watch.committed.equals(committed));
  }

  @Override
  public void savepoint(Object savepoint) {
    laterSavepoints.add(savepoint);
  }

  /** The transaction goes on, and what it does next must not take the writes for done. */
  @Override
  public void savepointRollback(Object savepoint) {
    if (!laterSavepoints.contains(savepoint)) {
      tell(false);
    }
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    aborted |=
        HAS_JDBC
            && TransactionSynchronizationManager.getResourceMap().values().stream()
                .anyMatch(CommitWatch::isAborted);
    for (DeadlockWatch watch : deadlocks) {
      aborted |= watch.sawRollback();
    }
  }

  @Override
  public void afterCompletion(int status) {
    for (DeadlockWatch watch : deadlocks) {
      watch.close();
    }
    tell(status == STATUS_COMMITTED && !aborted);
  }

  private void tell(boolean saved) {
    if (!told) {
      told = true;
      committed.accept(saved);
    }
  }

  /** After a failed statement, PostgreSQL's driver reports a commit that has saved nothing. */
  private static boolean isAborted(Object resource) {
    if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null) {
      try (Statement statement = holder.getConnection().createStatement()) {
        if (holder.getConnection().getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
          statement.execute("select");
        }
      } catch (SQLException e) {
        return true;
      }
    }
    return false;
  }
}
