package dev.semel.internal.http;

import org.jspecify.annotations.Nullable;

/**
 * The call that ended a response, which is put off until the response is recorded.
 *
 * @param text the error's message, or the redirect's location
 */
public record Ending(Kind kind, @Nullable String text) {
  public static final Ending PLAIN = new Ending(Kind.PLAIN, null);

  /** The order is part of the stored format. */
  public enum Kind {
    PLAIN,
    ERROR,
    REDIRECT,
    REDIRECT_WITH_BODY,
    /**
     * A reactive handler has given its body as one buffer. Filters tell this and the next two
     * apart.
     */
    SINGLE,
    PIECES,
    FLUSHED
  }

  public boolean isRedirect() {
    return kind == Kind.REDIRECT || kind == Kind.REDIRECT_WITH_BODY;
  }
}
