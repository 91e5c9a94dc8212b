package dev.semel.spring.internal.jdbc;

import dev.semel.internal.run.MisuseException;
import org.slf4j.LoggerFactory;

/** Stops a call that would mean something else in a transactional run than outside one. */
final class Refusal {
  private Refusal() {}

  /** The message is logged too, since an exception handler may well hide it from everybody. */
  static IllegalStateException because(String message) {
    LoggerFactory.getLogger(Refusal.class).error("{}", message);
    return new MisuseException(message);
  }
}
