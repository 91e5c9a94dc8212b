package dev.semel.spring.internal.tx;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Tells whether what has been written so far in the current transaction was really committed. */
final class CommitWatch implements TransactionSynchronization {
  private static final boolean HAS_JDBC =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.ConnectionHolder",
          CommitWatch.class.getClassLoader());

  private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Consumer<Boolean> committed;
  private boolean undone;

  CommitWatch(Consumer<Boolean> committed) {
    this.committed = committed;
  }

  @Override
  public void savepoint(Object savepoint) {
    laterSavepoints.add(savepoint);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    undone |= !laterSavepoints.contains(savepoint);
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    undone |=
        HAS_JDBC
            && TransactionSynchronizationManager.getResourceMap().values().stream()
                .anyMatch(CommitWatch::isAborted);
  }

  @Override
  public void afterCompletion(int status) {
    committed.accept(status == STATUS_COMMITTED && !undone);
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
