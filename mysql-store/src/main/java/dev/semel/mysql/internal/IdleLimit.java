package dev.semel.mysql.internal;

import java.time.Duration;

/**
 * Has the server end the session of a node that has frozen or vanished, and so its transaction and
 * its locks. The session's own {@code wait_timeout} waits in a variable until it is restored.
 */
final class IdleLimit {
  /** Of several limits in one transaction, the first to be restored does it for all. */
  static final String RESTORE =
      "set session wait_timeout = cast(coalesce(@semel_wait_timeout, @@session.wait_timeout) as"
          + " unsigned), @semel_wait_timeout = null";

  /** The most that a server on Windows takes. */
  private static final long LONGEST_SECONDS = 2_147_483;

  private IdleLimit() {}

  /** The server counts in whole seconds. */
  static String set(Duration limit) {
    long seconds = Math.max(1, Math.min(limit.plusMillis(999).toSeconds(), LONGEST_SECONDS));
    return "set @semel_wait_timeout = coalesce(@semel_wait_timeout, @@session.wait_timeout),"
        + " session wait_timeout = "
        + seconds;
  }
}
