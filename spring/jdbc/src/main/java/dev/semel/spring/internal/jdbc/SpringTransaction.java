package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.Transactions;
import dev.semel.internal.transaction.WatchedConnection;
import dev.semel.internal.transaction.WatchedConnection.Watcher;
import dev.semel.spring.internal.BeanProperties;
import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** A transaction of Spring's: a new one, or the caller's. */
final class SpringTransaction implements Transaction {
  private static final Logger log = LoggerFactory.getLogger(SpringTransaction.class);

  private static final Set<Class<?>> JDBC_MANAGERS =
      Set.of(DataSourceTransactionManager.class, JdbcTransactionManager.class);

  private final PlatformTransactionManager manager;
  private final TransactionStatus status;
  private final Connection connection;
  private final Connection watched;

  /**
   * Null if the transaction is the caller's or a step's, in which services join in the usual way.
   */
  private final @Nullable JoinedServices services;

  private final Runnable afterEnd;

  private static final class Definition extends DefaultTransactionDefinition {}

  SpringTransaction(
      PlatformTransactionManager manager,
      DataSource dataSource,
      Isolation isolation,
      boolean ofStep)
      throws SQLException {
    this.manager = manager;

    var definition = ofStep ? new DefaultTransactionDefinition() : new Definition();
    definition.setIsolationLevel(isolation.level());
    definition.setName(ofStep ? "Semel's step" : Transactions.OF_RUN);
    if (ofStep || watch().hasJustEnded()) {
      definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }
    Set<Object> earlier =
        new HashSet<>(TransactionSynchronizationManager.getResourceMap().values());
    try {
      status = manager.getTransaction(definition);
    } catch (CannotCreateTransactionException e) {
      throw new SQLException("Cannot begin a transaction: " + e.getMostSpecificCause(), e);
    }
    try {
      if (!TransactionSynchronizationManager.hasResource(dataSource)) {
        throw new IllegalStateException(
            "The transaction manager does not expose its JDBC connection, which 'transactional'"
                + " needs");
      }
      Connection held = DataSourceUtils.getConnection(dataSource);
      connection = WatchedConnection.behind(held);
      List<ResourceHolderSupport> holders = holdersOf(manager, dataSource);
      Watcher watcher = Watcher.NONE;
      if (ofStep) {
        services = null;
        afterEnd = Entities.connectionRelease(holders);
      } else if (status.isNewTransaction()) {
        var statements = new RequestStatements(connection);
        watcher = statements;
        services = follow(holders, earlier, statements);
        afterEnd = services::end;
        watch().report(services);
      } else {
        services = null;
        afterEnd = () -> {};
        JoinedServices.requireIsolation(
            connection,
            isolation,
            "An operation's 'isolation'",
            "Raise the level of the caller's transaction.");
      }
      // A transaction that was joined may be watched already.
      watched =
          status.isNewTransaction() || held.equals(connection)
              ? ConnectionSwap.begin(holders, held, watcher)
              : held;
    } catch (SQLException | RuntimeException e) {
      manager.rollback(status);
      throw e;
    }
  }

  /** Whether it is a run that begins or joins a transaction, and not a service. */
  static boolean isSemels(TransactionDefinition definition) {
    return definition instanceof Definition;
  }

  /** A step needs none. */
  private WatchedManager watch() {
    return requireNonNull(WatchedManager.of(manager));
  }

  private JoinedServices follow(
      List<ResourceHolderSupport> holders, Set<Object> earlier, RequestStatements statements) {
    boolean openInView = holders.stream().skip(1).anyMatch(earlier::contains);
    return new JoinedServices(
        connection, holders, statements, Entities.of(holders, openInView, status::flush));
  }

  /** Those of the current transaction. The first holds its connection. */
  static List<ResourceHolderSupport> holdersOf(Object manager, Object dataSource) {
    return Stream.of(
            dataSource,
            BeanProperties.read(manager, "entityManagerFactory"),
            BeanProperties.read(manager, "sessionFactory"))
        .filter(Objects::nonNull)
        .map(TransactionSynchronizationManager::getResource)
        .filter(ResourceHolderSupport.class::isInstance)
        .map(ResourceHolderSupport.class::cast)
        .toList();
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public Connection watched() {
    return watched;
  }

  /** A transaction that was joined ends later than its run, so Spring has to say when. */
  @Override
  public void afterEnd(Reset reset) {
    TransactionSynchronizationManager.registerSynchronization(
        new SessionReset(manager, connection, reset));
  }

  @Override
  public void commit(LastWrite write) throws SQLException {

    if (status.isRollbackOnly() || (services != null && services.isDoomed())) {
      write.beforeRollback();
      rollback();
      throw new SQLException(
          (services != null ? services.ends() : new ServiceEnds()).whyDoomed(), SqlStates.ABORTED);
    }
    if (status.isNewTransaction()) {
      commitOwn(write);
    } else {
      writeIntoCallers(write);
    }
  }

  @Override
  public void rollback() {
    try {
      manager.rollback(status);
    } catch (RuntimeException e) {
      log.debug("The connection is broken, so the server ends its transaction", e);
    }
    afterEnd.run();
  }

  @Override
  public @Nullable String objectionTo(Throwable thrown) {
    return services == null ? null : services.ends().objectionTo(thrown);
  }

  @Override
  public void dismiss() {
    if (status.isNewTransaction()) {
      rollback();
    } else {
      manager.commit(status);
    }
  }

  private void writeIntoCallers(LastWrite write) throws SQLException {
    try {
      write.run();
    } catch (SQLException | RuntimeException e) {
      write.beforeRollback();
      rollback();
      throw e;
    } finally {
      write.cleanUp();
    }
    manager.commit(status);
  }

  private void commitOwn(LastWrite write) throws SQLException {
    try {
      if (services != null) {
        services.beginCommit();
      }
    } catch (RuntimeException e) {
      write.beforeRollback();
      rollback();
      throw e;
    }
    var last = new LastStep(write);
    TransactionSynchronizationManager.registerSynchronization(last);
    try {
      manager.commit(status);
    } catch (RuntimeException e) {
      if (!last.committed) {
        // On a broken connection Spring throws the failure of its rollback, which says less.
        throw requireNonNullElse(last.failure, e);
      }
      log.error("A callback failed after the commit, which stands", e);
    } finally {
      afterEnd.run();
    }
    if (!last.committed) {
      throw new SQLException("The transaction was rolled back", SqlStates.ABORTED);
    }
  }

  /** Follows the application's own callbacks and the flush of its entities. */
  private final class LastStep implements TransactionSynchronization {
    private final LastWrite write;
    private boolean written;
    private boolean committed;
    private @Nullable RuntimeException failure;

    LastStep(LastWrite write) {
      this.write = write;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
      try {
        if (services != null) {
          services.flushLast();
        } else {
          status.flush();
        }
        if (isFollowedOnlyByCommit()) {
          write.runLast();
        } else {
          write.run();
        }
        written = true;
      } catch (SQLException | RuntimeException e) {
        failure =
            e instanceof RuntimeException unchecked
                ? unchecked
                : new IllegalStateException("The record could not be written: " + e, e);
        throw failure;
      }
    }

    /**
     * The commit may then share the write's round trip. Hibernate still writes and checks versions
     * inside its own commit, and so might an application's callback or listener.
     */
    private boolean isFollowedOnlyByCommit() {
      return JDBC_MANAGERS.contains(ClassUtils.getUserClass(manager))
          && ((AbstractPlatformTransactionManager) manager)
              .getTransactionExecutionListeners().stream().allMatch(Callbacks::isSemels)
          && !Callbacks.hasApplications();
    }

    @Override
    public void beforeCompletion() {
      if (!written) {
        write.beforeRollback();
      }
    }

    @Override
    public void afterCompletion(int outcome) {
      committed = outcome == STATUS_COMMITTED;
      write.cleanUp();
    }
  }
}
