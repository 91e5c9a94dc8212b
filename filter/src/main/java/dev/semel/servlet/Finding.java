package dev.semel.servlet;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link Reconciler} found out about a lost run. */
public final class Finding {
  private static final Finding NOT_DONE = new Finding(null);
  private static final Finding UNKNOWN = new Finding(null);

  private final @Nullable Reply reply;

  private Finding(@Nullable Reply reply) {
    this.reply = reply;
  }

  /** It did its work. The reply is stored and sent, as if the run had given it. */
  public static Finding done(Reply reply) {
    return new Finding(requireNonNull(reply));
  }

  /**
   * It did nothing and never will, so the handler runs now. After an async timeout this counts as
   * {@link #unknown}, since that work may still be going on. Always the same object.
   */
  public static Finding notDone() {
    return NOT_DONE;
  }

  /** It cannot be told yet. The next retry asks again. Always the same object. */
  public static Finding unknown() {
    return UNKNOWN;
  }

  /** The reply, if the run was found {@linkplain #done done}. */
  public Optional<Reply> reply() {
    return Optional.ofNullable(reply);
  }
}
