package dev.semel.spring.internal.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.semel.store.Isolation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.DirectFieldAccessor;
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
 * its isolation, its timeout, no writes if it is read-only, and a flush when it returns. Spring
 * ignores all of these for a service that joins.
 *
 * <p>Only the outermost service counts. Those that it calls would have joined anyway.
 */
final class JoinedServices {
  private static final Logger log = LoggerFactory.getLogger(JoinedServices.class);

  /** A service that is running. What was doomed before it began is none of its business. */
  private record Service(
      DefaultTransactionStatus status,
      @Nullable ReadOnlyPart reading,
      boolean timed,
      boolean doomedBefore) {
    boolean readOnly() {
      return reading != null;
    }
  }

  /** A service with {@code SUPPORTS}. It would have had no transaction, but one session. */
  private record Supporting(DefaultTransactionStatus status, Runnable afterwards) {}

  private final Connection connection;
  private final List<ResourceHolderSupport> holders;
  private final Entities entities;
  private final int defaultTimeout;
  private @Nullable Service running;
  private @Nullable Supporting supporting;
  private boolean committing;

  JoinedServices(
      Connection connection,
      List<ResourceHolderSupport> holders,
      Entities entities,
      int defaultTimeout) {
    this.connection = connection;
    this.holders = holders;
    this.entities = entities;
    this.defaultTimeout = defaultTimeout;
    // JPA's manager leaves this unset, and a JDBC manager would then commit the connection midway.
    holders.stream()
        .filter(ConnectionHolder.class::isInstance)
        .forEach(
            holder -> new DirectFieldAccessor(holder).setPropertyValue("transactionActive", true));
    if (defaultTimeout != TransactionDefinition.TIMEOUT_DEFAULT) {
      // The manager's timeout is for each service, and not for the whole request.
      endTimeout();
    }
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
      // An exception handler may well hide the message from everybody.
      log.error("{}", message);
      throw new IllegalTransactionStateException(message);
    }
  }

  boolean isInService() {
    return running != null;
  }

  /** Before a repository's query. What it returns is to be run after the query. */
  Runnable beginQuery() {
    return running != null || supporting != null || committing ? () -> {} : entities.beginQuery();
  }

  /** A service has begun a writing transaction of its own, as by {@code REQUIRES_NEW}. */
  void writesApart() {
    if (running == null && !committing) {
      entities.keepAll();
    }
  }

  /** Listeners that run from now on would have run inside a writing service's transaction. */
  void beginCommit() {
    committing = true;
    entities.dropWhatWasOnlyRead();
    entities.beginWriting();
  }

  /** Whether a service, perhaps under another manager on this connection, has failed. */
  boolean isDoomed() {
    return running != null || holders.stream().anyMatch(ResourceHolderSupport::isRollbackOnly);
  }

  void joins(DefaultTransactionStatus status, TransactionDefinition definition) {
    if (running != null || committing || SpringTransaction.isSemels(definition)) {
      return;
    }
    if (definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_SUPPORTS) {
      supporting = supporting != null ? supporting : new Supporting(status, entities.beginQuery());
      return;
    }
    if (status.isGlobalRollbackOnly()) {
      running = new Service(status, null, false, true);
      return;
    }
    Isolation asked = Isolation.ofLevel(definition.getIsolationLevel());
    requireIsolation(
        connection,
        asked,
        requireNonNullElse(definition.getName(), "A TransactionTemplate"),
        "Set isolation=" + asked.word() + " on the route, on @Idempotent or on @RunOnce.");
    ReadOnlyPart reading = null;
    if (definition.isReadOnly()) {
      entities.beginReading(status);
      try {
        reading = ReadOnlyPart.begin(connection);
      } catch (SQLException e) {
        throw translate("Joining a read-only service", e);
      }
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(true);
    } else {
      entities.beginWriting();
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
    running = new Service(status, reading, timed, false);
  }

  /** Throws what the commit of the service's own transaction would have thrown. */
  void returns(DefaultTransactionStatus status) {
    Service service = take(status);
    if (service == null || service.doomedBefore()) {
      return;
    }
    try {
      if (status.isGlobalRollbackOnly()) {
        throw new UnexpectedRollbackException(
            "The transaction is rolled back, as it has been marked rollback-only");
      }
      if (!service.readOnly()) {
        status.flush();
      }
    } finally {
      restore(service);
    }
  }

  /** A service has failed. True if it was read-only, so that there is nothing to undo. */
  boolean survives(DefaultTransactionStatus status) {
    Service service = take(status);
    if (service == null) {
      return false;
    }
    try {
      restore(service);
      return service.readOnly();
    } catch (RuntimeException e) {
      log.debug("The transaction is doomed, and the service's own exception says why", e);
      return false;
    }
  }

  private @Nullable Service take(DefaultTransactionStatus status) {
    Supporting ending = supporting;
    if (ending != null && ending.status().equals(status)) {
      supporting = null;
      ending.afterwards().run();
    }
    Service service = running;
    if (service == null || !service.status().equals(status)) {
      return null;
    }
    running = null;
    return service;
  }

  private void restore(Service service) {
    if (service.timed()) {
      endTimeout();
    }
    ReadOnlyPart reading = service.reading();
    if (reading != null) {
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
      try {
        reading.end();
      } catch (SQLException e) {
        throw translate("Leaving a read-only service", e);
      }
      entities.endReading();
    } else {
      entities.endWriting();
    }
  }

  /** A holder has no method that takes a deadline away. */
  private void endTimeout() {
    holders.forEach(holder -> new DirectFieldAccessor(holder).setPropertyValue("deadline", null));
    entities.endTimeout();
  }

  private static RuntimeException translate(String task, SQLException failure) {
    RuntimeException known = new SQLStateSQLExceptionTranslator().translate(task, null, failure);
    return known != null ? known : new UncategorizedSQLException(task, null, failure);
  }
}
