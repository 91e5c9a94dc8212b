package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.WatchedConnection;
import dev.semel.internal.transaction.WatchedConnection.Watcher;
import java.sql.Connection;
import java.util.List;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Has Spring and Hibernate use a watched connection until the current transaction ends. Both have
 * their connection by then, and wrapping the data source would slow all other work down too.
 */
record ConnectionSwap(List<ResourceHolderSupport> holders, Connection real, Connection watched)
    implements TransactionSynchronization {

  /** Returns the watched connection. */
  static Connection begin(List<ResourceHolderSupport> holders, Connection real, Watcher watcher) {
    var swap = new ConnectionSwap(holders, real, WatchedConnection.of(real, watcher));
    TransactionSynchronizationManager.registerSynchronization(swap);
    swap.replace(real, swap.watched);
    return swap.watched;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterCompletion(int status) {
    replace(watched, real);
  }

  private void replace(Connection old, Connection next) {
    PrivateField.CONNECTION.replace(holders.get(0), old, next);
    if (Entities.HAS_HIBERNATE) {
      HibernateEntities.replaceConnection(holders, old, next);
    }
  }
}
