package dev.semel.internal.steps;

import dev.semel.internal.transaction.SqlStates;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds a timeout, an interrupt or a broken connection behind a step's exception. The call may then
 * have taken effect, whatever the code makes of that exception. This never frees or ends a run: it
 * only has the step settled first. It goes by names, as each client library has its own classes.
 */
final class LostAnswer {
  private static final Pattern AFTER_SENDING =
      Pattern.compile(
          "Timeout|Interrupted(IO)?Exception|CancellationException|SocketException|EOF|SSLException|ClosedChannel"
              + "|ConnectionClosed|PrematureClose|NoHttpResponse|StreamReset");

  private static final Pattern BEFORE_SENDING =
      Pattern.compile("Connect(Timeout)?Exception|UnknownHost");

  /** The JDK and Netty have no class of their own for these. */
  private static final Pattern BROKEN =
      Pattern.compile("Premature EOF|Connection reset|Broken pipe");

  private LostAnswer() {}

  /**
   * @param wasOnlyCall false if an earlier try may have made the call too
   */
  static boolean isBehind(@Nullable Throwable thrown, boolean wasOnlyCall) {
    if (thrown == null) {
      return false;
    }
    return names(BEFORE_SENDING, thrown)
        ? !wasOnlyCall
        : names(AFTER_SENDING, thrown)
            || SqlStates.isDisconnect(thrown)
            || SqlStates.causes(thrown).anyMatch(LostAnswer::saysBroken);
  }

  private static boolean names(Pattern kinds, Throwable thrown) {
    return SqlStates.causes(thrown)
        .anyMatch(cause -> kinds.matcher(cause.getClass().getSimpleName()).find());
  }

  private static boolean saysBroken(Throwable cause) {
    return cause instanceof IOException
        && BROKEN.matcher(String.valueOf(cause.getMessage())).find();
  }
}
