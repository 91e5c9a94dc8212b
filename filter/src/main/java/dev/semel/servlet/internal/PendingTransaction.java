package dev.semel.servlet.internal;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.util.Optional;

/**
 * The transaction of a request, for a framework that knows better than the filter where the
 * handler's work begins and ends. The filter makes up for any end that the framework leaves out.
 */
public interface PendingTransaction {
  static Optional<PendingTransaction> of(ServletRequest request) {
    return request.getAttribute(Exchange.ATTRIBUTE) instanceof PendingTransaction pending
        ? Optional.of(pending)
        : Optional.empty();
  }

  /**
   * Begins it and claims the key. If this is false, the handler must not run: the filter answers.
   */
  boolean begin();

  /** Rolls it back, as the handler has failed. */
  void undo();

  /**
   * Whether nothing stands between this response and the filter, which thus has all that was
   * written.
   */
  boolean seesAllOf(ServletResponse response);

  /** Commits it, or rolls it back, as the response says. */
  void end();
}
