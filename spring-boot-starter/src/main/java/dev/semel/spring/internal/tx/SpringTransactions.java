package dev.semel.spring.internal.tx;

import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.Transactions;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Begins transactions through the application's manager, so that its services and repositories join
 * them.
 */
public final class SpringTransactions implements Transactions {
  private final ObjectProvider<PlatformTransactionManager> managers;
  private final Map<DataSource, Optional<PlatformTransactionManager>> chosen =
      new ConcurrentHashMap<>();

  public SpringTransactions(ObjectProvider<PlatformTransactionManager> managers) {
    this.managers = managers;
  }

  @Override
  public Transaction begin(DataSource dataSource) throws SQLException {
    Optional<PlatformTransactionManager> manager = managerOf(dataSource);
    return manager.isPresent()
        ? new SpringTransaction(manager.get(), dataSource)
        : JDBC.begin(dataSource);
  }

  @Override
  public void check(DataSource dataSource) {
    var unused = managerOf(dataSource);
  }

  @Override
  public boolean afterCallersTransaction(Consumer<Boolean> committed) {
    boolean inTransaction =
        TransactionSynchronizationManager.isActualTransactionActive()
            && TransactionSynchronizationManager.isSynchronizationActive();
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
    if (found.isEmpty() && managers.stream().anyMatch(manager -> dataSourceOf(manager) != null)) {
      throw new SettingException(
          "'transactional' needs the store on the DataSource of the application's transaction"
              + " manager, or its writes would not commit with the record. Set"
              + " semel.store=datasource.");
    }
    chosen.put(dataSource, found);
    return found;
  }

  /** The JDBC and the JPA manager both have this property, and no type in common that says so. */
  private static @Nullable Object dataSourceOf(PlatformTransactionManager manager) {
    BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
    return properties.isReadableProperty("dataSource")
        ? properties.getPropertyValue("dataSource")
        : null;
  }
}
