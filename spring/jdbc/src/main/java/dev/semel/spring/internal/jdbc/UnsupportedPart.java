package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.WatchedConnection;
import dev.semel.internal.transaction.WatchedConnection.Watcher;
import dev.semel.spring.internal.BeanProperties;
import jakarta.persistence.EntityManager;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.ResourceHolderSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a service with {@code NOT_SUPPORTED} has of the database, until it returns. */
final class UnsupportedPart extends ResourceHolderSynchronization<ResourceHolderSupport, Object> {
  private UnsupportedPart(ResourceHolderSupport holder, Object key) {
    super(holder, key);
  }

  /**
   * Keeps it from a database in which it would miss the request's earlier rows. Its statements
   * commit one by one, so a check at its end would come too late. It may still call other systems,
   * and begin a transaction, which {@link UnseenWrites} checks.
   */
  static void refuseDatabase(Object manager, Object dataSource) {
    bind(dataSource, new ConnectionHolder(refusing(Connection.class)));
    Object factory = BeanProperties.read(manager, "entityManagerFactory");
    if (factory != null) {
      bind(factory, Jpa.holder());
    }
  }

  /** Its connection is opened at the first use. JPA writes nothing without a transaction. */
  static void watch(DataSource dataSource, Watcher watcher) {
    var holder =
        new ConnectionHolder(
            new ConnectionHandle() {
              @Override
              public Connection getConnection() {
                try {
                  return WatchedConnection.of(dataSource.getConnection(), watcher);
                } catch (SQLException e) {
                  throw new CannotGetJdbcConnectionException("Cannot get a connection", e);
                }
              }

              @Override
              public void releaseConnection(Connection connection) {
                JdbcUtils.closeConnection(connection);
              }
            });
    bind(dataSource, holder);
  }

  @Override
  protected void releaseResource(ResourceHolderSupport holder, Object key) {
    holder.released();
  }

  private static void bind(Object key, ResourceHolderSupport holder) {
    // A manager then leaves this holder alone, and opens a connection of its own.
    holder.setSynchronizedWithTransaction(true);
    holder.requested();
    TransactionSynchronizationManager.registerSynchronization(new UnsupportedPart(holder, key));
    TransactionSynchronizationManager.bindResource(key, holder);
  }

  private static <T> T refusing(Class<T> type) {
    var identity = new Object();
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.invoke(identity, arguments);
              }
              throw Refusal.because(
                  "A service with NOT_SUPPORTED uses the database, and cannot see what the"
                      + " transactional run wrote before it. Give it SUPPORTS, or REQUIRES_NEW if"
                      + " it only inserts, or call it before those writes.");
            }));
  }

  /** Is loaded only if the application has JPA. */
  private static final class Jpa {
    static ResourceHolderSupport holder() {
      return new EntityManagerHolder(refusing(EntityManager.class));
    }

    private Jpa() {}
  }
}
