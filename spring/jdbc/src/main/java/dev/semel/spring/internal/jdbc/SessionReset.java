package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.Resets;
import dev.semel.spring.internal.BeanProperties;
import dev.semel.store.OpenTransaction;
import java.sql.Connection;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Resets a connection as soon as its transaction has ended, ahead of the application's callbacks.
 * Where JPA gives the connection back with the commit itself, or the driver then changes sessions,
 * the reset comes just before that.
 */
final class SessionReset implements TransactionSynchronization {
  private static final String HANDLING = "hibernate.connection.handling_mode";

  private final Resets resets;
  private final boolean outlastsCommit;

  SessionReset(Object manager, Connection connection, OpenTransaction.Reset reset) {
    resets = new Resets(connection);
    resets.add(reset);
    outlastsCommit = holdsItsConnection(manager) && !resets.mustPrecedeEnd();
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void beforeCompletion() {
    if (!outlastsCommit) {
      resets.run();
    }
  }

  @Override
  public void afterCommit() {
    resets.run();
  }

  @Override
  public void afterCompletion(int status) {
    resets.run();
  }

  /** A JDBC manager does, and so does Hibernate as Spring sets it up. */
  private static boolean holdsItsConnection(Object manager) {
    return Stream.of("entityManagerFactory", "sessionFactory")
        .map(name -> BeanProperties.read(manager, name))
        .filter(Objects::nonNull)
        .allMatch(
            factory ->
                BeanProperties.read(factory, "properties") instanceof Map<?, ?> settings
                    && String.valueOf(settings.get(HANDLING)).matches("(?i).*_HOLD"));
  }
}
