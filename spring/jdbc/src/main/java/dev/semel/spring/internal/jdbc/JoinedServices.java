package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.transaction.WatchedConnection.Watcher;
import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.support.SQLStateSQLExceptionTranslator;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Gives a service that joins Semel's transaction what a transaction of its own would have given it:
 * its isolation, its timeout, no writes if it is read-only, and when it returns a flush and the end
 * of its persistence context. Spring ignores all of these for a service that joins.
 *
 * <p>Only the outermost service counts. Those that it calls would have joined anyway.
 */
final class JoinedServices {
  private static final Logger log = LoggerFactory.getLogger(JoinedServices.class);

  /** A service that is running. What was doomed before it began is none of its business. */
  private record Service(
      DefaultTransactionStatus status,
      TransactionDefinition definition,
      Callbacks callbacks,
      @Nullable ReadOnlyPart reading,
      boolean timed,
      boolean doomedBefore) {
    boolean readOnly() {
      return reading != null;
    }
  }

  /** A service with {@code SUPPORTS}. It would have had no transaction, but one session. */
  private record Supporting(DefaultTransactionStatus status, Runnable afterwards) {}

  /** The outermost service with {@code NESTED}. Spring takes it for a new transaction. */
  private static final class Nested {
    final DefaultTransactionStatus status;
    final NestedPart part;
    boolean returned;

    Nested(DefaultTransactionStatus status, NestedPart part) {
      this.status = status;
      this.part = part;
    }
  }

  private final Connection connection;
  private final List<ResourceHolderSupport> holders;
  private final RequestStatements statements;
  private final Entities entities;
  private final ServiceEnds ends = new ServiceEnds();
  private @Nullable Nested nested;
  private @Nullable Service running;
  private @Nullable Supporting supporting;
  private boolean committing;
  private boolean afterWriter;
  private boolean wroteBeforeService;

  JoinedServices(
      Connection connection,
      List<ResourceHolderSupport> holders,
      RequestStatements statements,
      Entities entities) {
    this.statements = statements;
    this.connection = connection;
    this.holders = holders;
    this.entities = entities;
    PrivateField.TRANSACTION_ACTIVE.set(connectionHolder(), true);
    // The manager's timeout is for each service, and not for the whole request.
    endTimeout();
  }

  /** Throws unless the connection's transaction is at least as strict as is asked. */
  static void requireIsolation(Connection connection, Isolation asked, String asker, String cure) {
    Isolation actual;
    try {
      actual =
          asked.compareTo(Isolation.READ_COMMITTED) <= 0
              ? asked
              : Isolation.ofLevel(connection.getTransactionIsolation());
    } catch (SQLException e) {
      throw translate("Reading the isolation level", e);
    }
    if (asked.compareTo(actual) > 0) {
      String message =
          "%s asks for %s, but would join a transaction at %s. %s"
              .formatted(asker, asked.word(), actual.word(), cure);
      throw new IllegalTransactionStateException(message, Refusal.because(message));
    }
  }

  ServiceEnds ends() {
    return ends;
  }

  boolean isInService() {
    return running != null;
  }

  /** Whether a service that begins now is the outermost. */
  boolean isIdle() {
    return running == null && !committing;
  }

  /** Before a repository's query. What it returns is to be run after the query. */
  Runnable beginQuery() {
    if (!isIdle() || isDoomed()) {
      return () -> {};
    }
    entities.beginReading();
    return () -> entities.endReading(!isDoomed());
  }

  /**
   * A service has begun a transaction of its own. What this returns is to run before its commit.
   */
  Runnable beginsApart(Connection its) {
    try {
      UnseenWrites unseen =
          (isIdle() || wroteBeforeService) && !isRollbackOnly()
              ? UnseenWrites.of(connection, its)
              : UnseenWrites.NONE;
      return () -> {
        try {
          unseen.requireNoneRead();
        } catch (SQLException e) {
          log.debug("The service's transaction has failed already", e);
        }
      };
    } catch (SQLException e) {
      log.debug("One of the two transactions has failed already", e);
      return () -> {};
    }
  }

  /** For the statements of that transaction. */
  Watcher watcherApart() {
    return statements.apart();
  }

  /** Whether the request may have rows that would be committed by now, were it not for the mode. */
  boolean hasEarlierWrites() {
    return isIdle() ? afterWriter || statements.hasWritten() : wroteBeforeService;
  }

  /** A service has committed a writing transaction of its own, as with {@code REQUIRES_NEW}. */
  void wroteApart() {
    try {
      if (isIdle() && !isDoomed()) {
        entities.wroteApart();
      }
    } catch (RuntimeException e) {
      doom(e);
    }
  }

  /** Callbacks that run from now on would have run inside a writing service's transaction. */
  void beginCommit() {
    committing = true;
    entities.beginCommit(Callbacks.hasApplications());
  }

  /** Follows the application's callbacks. */
  void flushLast() {
    entities.flushLast();
  }

  /** The transaction has ended. */
  void end() {
    committing = true;
    entities.end();
  }

  /** Whether a service, perhaps under another manager on this connection, has failed. */
  boolean isDoomed() {
    return running != null || isRollbackOnly();
  }

  boolean isRollbackOnly() {
    return holders.stream().anyMatch(ResourceHolderSupport::isRollbackOnly);
  }

  void joins(
      DefaultTransactionStatus status, TransactionDefinition definition, int defaultTimeout) {
    if (!isIdle() || SpringTransaction.isSemels(definition)) {
      return;
    }
    if (definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_SUPPORTS) {
      supporting = supporting != null ? supporting : new Supporting(status, beginQuery());
      return;
    }
    if (status.isGlobalRollbackOnly()) {
      beginIfNested(status);
      running = new Service(status, definition, new Callbacks(), null, false, true);
      return;
    }
    Isolation asked = Isolation.ofLevel(definition.getIsolationLevel());
    requireIsolation(
        connection,
        asked,
        requireNonNullElse(definition.getName(), "A TransactionTemplate"),
        "Set isolation=" + asked.word() + " on the route, on @Idempotent or on @RunOnce.");
    if (definition.isReadOnly()) {
      entities.beginReading();
    } else {
      entities.beginWriting();
    }
    beginIfNested(status);
    ReadOnlyPart reading = null;
    if (definition.isReadOnly()) {
      try {
        reading = ReadOnlyPart.begin(connection);
      } catch (SQLException e) {
        throw translate("Joining a read-only service", e);
      }
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(true);
    }
    int seconds =
        definition.getTimeout() != TransactionDefinition.TIMEOUT_DEFAULT
            ? definition.getTimeout()
            : defaultTimeout;
    boolean timed = seconds != TransactionDefinition.TIMEOUT_DEFAULT;
    if (timed) {
      holders.forEach(holder -> holder.setTimeoutInSeconds(seconds));
      entities.beginTimeout(seconds);
    }
    wroteBeforeService = hasEarlierWrites();
    statements.serviceBegins(asked);
    running = new Service(status, definition, new Callbacks(), reading, timed, false);
  }

  /** Throws what the commit of the service's own transaction would have thrown. */
  void returns(DefaultTransactionStatus status) {
    Service service = serviceOf(status);
    if (service == null) {
      return;
    }
    try {
      if (!service.doomedBefore()) {
        save(service);
      } else if (!service.definition().isReadOnly()) {
        // Its changes are lost, which a flush makes known.
        status.flush();
      }
    } catch (RuntimeException | Error e) {
      if (nested == null) {
        doom(e);
      }
      var unused = survives(status);
      throw e;
    }
    leave(service);
    if (nested != null) {
      nested.returned = true;
    }
  }

  /** A service has failed. True if it was read-only, so that there is nothing to undo. */
  boolean survives(DefaultTransactionStatus status) {
    Service service = serviceOf(status);
    if (service == null) {
      return false;
    }
    try {
      leave(service);
      if (!service.readOnly() && nested == null) {
        ends.failed(service.definition());
        statements.refuseWrites(ends.whyDoomed());
        entities.discard();
        return false;
      }
      entities.discard();
      service.callbacks().serviceIsUndone();
      return true;
    } catch (RuntimeException e) {
      doom(e);
      return false;
    }
  }

  /** Whether this object of the manager's belongs to the outermost service with {@code NESTED}. */
  boolean isNested(Object transaction) {
    return nested != null && nested.status.getTransaction().equals(transaction);
  }

  void endNested() {
    Nested ending = requireNonNull(nested);
    try {
      if (ending.returned) {
        ending.part.keep();
      } else {
        var unused = survives(ending.status);
        ending.part.undo();
      }
    } catch (SQLException e) {
      doom(e);
    } finally {
      nested = null;
    }
  }

  private void beginIfNested(DefaultTransactionStatus status) {
    try {
      nested =
          status.isNewTransaction() ? new Nested(status, new NestedPart(connectionHolder())) : null;
    } catch (SQLException e) {
      throw translate("Setting a savepoint", e);
    }
  }

  private void save(Service service) {
    requireNotDoomed(service);
    service.callbacks().serviceReturns(service.readOnly());
    if (!service.readOnly()) {
      entities.save(Callbacks.hasApplications());
      if (statements.serviceHasWritten()) {
        OutsideLocks.requireNone();
        ends.kept(service.definition());
      }
      afterWriter = true;
    }
    requireNotDoomed(service);
  }

  private static void requireNotDoomed(Service service) {
    if (service.status().isGlobalRollbackOnly()) {
      throw new UnexpectedRollbackException(
          "The transaction is rolled back, as it has been marked rollback-only");
    }
  }

  private void doom(Throwable reason) {
    log.debug("The transaction can only roll back", reason);
    holders.forEach(ResourceHolderSupport::setRollbackOnly);
  }

  private ConnectionHolder connectionHolder() {
    return (ConnectionHolder) holders.get(0);
  }

  /** Null unless the status is the outermost service's. If it is a supporting one's, that ends. */
  private @Nullable Service serviceOf(DefaultTransactionStatus status) {
    Supporting ending = supporting;
    if (ending != null && ending.status().equals(status)) {
      supporting = null;
      ending.afterwards().run();
    }
    return running != null && running.status().equals(status) ? running : null;
  }

  private void leave(Service service) {
    running = null;
    if (service.doomedBefore()) {
      return;
    }
    if (service.timed()) {
      endTimeout();
    }
    ReadOnlyPart reading = service.reading();
    try {
      statements.serviceEnds();
      if (reading != null) {
        reading.end();
      }
    } catch (SQLException e) {
      doom(e);
      throw translate("Leaving a service", e);
    } finally {
      if (reading != null) {
        TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
        entities.endReading(false);
      } else {
        entities.endWriting();
      }
    }
  }

  private void endTimeout() {
    holders.forEach(holder -> PrivateField.DEADLINE.set(holder, null));
    entities.endTimeout();
  }

  private static RuntimeException translate(String task, SQLException failure) {
    RuntimeException known = new SQLStateSQLExceptionTranslator().translate(task, null, failure);
    return known != null ? known : new UncategorizedSQLException(task, null, failure);
  }
}
