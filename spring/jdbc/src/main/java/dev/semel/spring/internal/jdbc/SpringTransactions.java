package dev.semel.spring.internal.jdbc;

import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.Transactions;
import dev.semel.spring.internal.BeanProperties;
import dev.semel.store.Isolation;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Begins transactions through the application's manager, so that its services and repositories join
 * them.
 */
final class SpringTransactions implements Transactions {
  private final ObjectProvider<PlatformTransactionManager> managers;
  private final Map<DataSource, Optional<PlatformTransactionManager>> chosen =
      new ConcurrentHashMap<>();

  public SpringTransactions(ObjectProvider<PlatformTransactionManager> managers) {
    this.managers = managers;
    // Steps and leased runs need these. A watched manager asks for the rest.
    PrivateField.SAVEPOINT_COUNTER.require();
    PrivateField.CONNECTION.require();
    PrivateField.HIBERNATE_CONNECTION.require();
  }

  @Override
  public Transaction begin(DataSource dataSource, Isolation isolation) throws SQLException {
    return begin(dataSource, isolation, false);
  }

  @Override
  public Transaction beginStep(DataSource dataSource, Isolation isolation) throws SQLException {
    return begin(dataSource, isolation, true);
  }

  private Transaction begin(DataSource dataSource, Isolation isolation, boolean ofStep)
      throws SQLException {
    Optional<PlatformTransactionManager> manager = managerOf(dataSource);
    if (!ofStep) {
      manager.ifPresent(SpringTransactions::requireWatched);
    }
    return manager.isPresent()
        ? new SpringTransaction(manager.get(), dataSource, isolation, ofStep)
        : JDBC.begin(dataSource, isolation);
  }

  @Override
  public void check(DataSource dataSource) {
    managerOf(dataSource).ifPresent(SpringTransactions::requireWatched);
  }

  @Override
  public boolean isActive() {
    // A listener that runs after the commit still sees the transaction, but not its callbacks.
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive();
  }

  @Override
  public boolean afterCallersTransaction(Consumer<Boolean> committed) {
    boolean inTransaction = isActive();
    if (inTransaction) {
      TransactionSynchronizationManager.registerSynchronization(new CommitWatch(committed));
    }
    return inTransaction;
  }

  @Override
  public boolean awaitsCallersTransaction(Consumer<Boolean> committed) {
    return CommitWatch.isRegistered(committed);
  }

  private Optional<PlatformTransactionManager> managerOf(DataSource dataSource) {
    Optional<PlatformTransactionManager> known = chosen.get(dataSource);
    if (known != null) {
      return known;
    }
    Optional<PlatformTransactionManager> found =
        Stream.concat(Stream.ofNullable(managers.getIfUnique()), managers.orderedStream())
            .filter(manager -> dataSource.equals(dataSourceOf(manager)))
            .findFirst();
    if (Stream.concat(
            Stream.ofNullable(managers.getIfUnique()),
            found.isEmpty() ? managers.stream() : Stream.empty())
        .anyMatch(JtaTransactionManager.class::isInstance)) {
      throw new SettingException(
          "'transactional' cannot join a JTA transaction, so the application's writes would not"
              + " commit with the record. Use a JpaTransactionManager or a JdbcTransactionManager,"
              + " or turn 'transactional' off.");
    }

    if (found.isEmpty() && managers.stream().findAny().isPresent()) {
      throw new SettingException(
          "'transactional' needs the store on the DataSource of the application's transaction"
              + " manager, or its writes would not commit with the record. Set"
              + " semel.store=datasource, with a JpaTransactionManager or a"
              + " JdbcTransactionManager.");
    }
    chosen.put(dataSource, found);
    return found;
  }

  private static void requireWatched(PlatformTransactionManager manager) {
    if (WatchedManager.of(manager) != null) {
      return;
    }
    throw new SettingException(
        WatchedManager.canWatch(manager)
            ? "'transactional' must extend the transaction manager at start-up, and nothing then"
                + " showed that it would be used. Have a bean take Semel as a dependency, or"
                + " declare the bean with the annotation by its own class."
            : "'transactional' must extend the transaction manager, to keep the meaning of"
                + " @Transactional, and cannot extend "
                + manager.getClass().getName()
                + ". Make it a bean whose class extends AbstractPlatformTransactionManager and is"
                + " not final, private or a proxy.");
  }

  /** The JDBC and the JPA manager both have this property, and no type in common that says so. */
  static @Nullable Object dataSourceOf(Object manager) {
    return BeanProperties.read(manager, "dataSource");
  }
}
