package dev.semel.internal.steps;

import com.fasterxml.jackson.core.JacksonException;
import dev.semel.internal.transaction.SqlStates;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Finds a timeout, an interrupt or a broken connection behind a step's exception. Code often turns
 * those into a refusal, which then does not show that the call did nothing. This never frees or
 * ends a run. It only has the step settled first.
 */
final class LostAnswer {
  private LostAnswer() {}

  /**
   * @param wasOnlyCall false if an earlier try may have made the call too
   */
  static boolean isBehind(@Nullable Throwable thrown, boolean wasOnlyCall) {
    return thrown != null
        && SqlStates.causes(thrown).anyMatch(LostAnswer::isOfTheLink)
        && !(wasOnlyCall && SqlStates.causes(thrown).anyMatch(LostAnswer::precedesSending));
  }

  /** Each client library has a timeout of its own. */
  private static boolean isOfTheLink(Throwable cause) {
    return (cause instanceof IOException && !(cause instanceof JacksonException))
        || cause instanceof InterruptedException
        || cause instanceof CancellationException
        || SqlStates.isDisconnect(cause)
        || cause.getClass().getSimpleName().contains("Timeout");
  }

  private static boolean precedesSending(Throwable cause) {
    return cause instanceof ConnectException || cause instanceof UnknownHostException;
  }
}
