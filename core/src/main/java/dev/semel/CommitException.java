package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * The transaction of a {@code transactional} run did not commit, or may not have. Its key is not
 * spent.
 */
public final class CommitException extends RuntimeException {

  /** What became of the transaction. */
  public enum Kind {
    /** It was rolled back, and the same work would probably fail again. */
    ROLLED_BACK,
    /** It was rolled back by a serialization failure or a deadlock, so another try may work. */
    CONFLICT,
    /** The connection was lost. Another try under the same key runs or replays, as is right. */
    UNSURE
  }

  private final Kind kind;

  /** Makes the exception. The message says why, and holds none of the application's data. */
  public CommitException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** What became of the transaction. */
  public Kind kind() {
    return kind;
  }
}
