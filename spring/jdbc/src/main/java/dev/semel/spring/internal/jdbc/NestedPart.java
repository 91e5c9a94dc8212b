package dev.semel.spring.internal.jdbc;

import java.sql.SQLException;
import java.sql.Savepoint;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The savepoint of a service with {@code NESTED}, whose failure undoes only its own writes. */
final class NestedPart {
  private final ConnectionHolder holder;
  private final Savepoint savepoint;
  private final boolean doomedBefore;

  NestedPart(ConnectionHolder holder) throws SQLException {
    this.holder = holder;
    doomedBefore = holder.isRollbackOnly();
    savepoint = holder.createSavepoint();
    TransactionSynchronizationManager.getSynchronizations()
        .forEach(each -> each.savepoint(savepoint));
  }

  void keep() throws SQLException {
    holder.getConnection().releaseSavepoint(savepoint);
  }

  void undo() throws SQLException {
    TransactionSynchronizationManager.getSynchronizations()
        .forEach(each -> each.savepointRollback(savepoint));
    holder.getConnection().rollback(savepoint);
    keep();
    if (!doomedBefore) {
      holder.resetRollbackOnly();
    }
  }
}
