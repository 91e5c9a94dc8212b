package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.SqlStates;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** Remembers how a run's services have ended, to say which one a rollback is about. */
final class ServiceEnds {
  /** By their names. */
  private final Map<String, TransactionAttribute> kept = new HashMap<>();

  private @Nullable TransactionDefinition firstFailed;

  /** A service has written, and its own transaction would have been committed. */
  void kept(TransactionDefinition service) {
    if (service instanceof TransactionAttribute rules && rules.getName() != null) {
      kept.put(rules.getName(), rules);
    }
  }

  /** A service has failed in a way that dooms the run. */
  void failed(TransactionDefinition service) {
    firstFailed = firstFailed == null ? service : firstFailed;
  }

  String whyDoomed() {
    return firstFailed == null || firstFailed.getName() == null
        ? "The transaction is marked rollback-only"
        : firstFailed.getName()
            + " has failed, and the run went on. Its writes cannot be undone alone, unless it has"
            + " the propagation NESTED.";
  }

  /**
   * Null unless the exception has left a service that commits in spite of it. Spring does not tell
   * the manager of such an exception, so only its stack trace shows where it came from.
   */
  @Nullable String objectionTo(Throwable thrown) {
    return kept.entrySet().stream()
        .filter(
            service ->
                SqlStates.causes(thrown)
                    .anyMatch(
                        cause ->
                            !service.getValue().rollbackOn(cause)
                                && hasLeft(cause, service.getKey())))
        .map(
            service ->
                service.getKey()
                    + " keeps its writes when it throws this exception, and a transactional run"
                    + " keeps none. Catch it in the handler and return an answer, or give the"
                    + " service REQUIRES_NEW, or rollbackFor if its writes may go")
        .findFirst()
        .orElse(null);
  }

  /** The service's name is that of its class and method, and a proxy's class only adds to it. */
  private static boolean hasLeft(Throwable thrown, String service) {
    return Stream.of(thrown.getStackTrace())
        .anyMatch(
            frame ->
                service.equals(
                    frame.getClassName().replaceFirst("\\$\\$.*", "")
                        + "."
                        + frame.getMethodName()));
  }
}
