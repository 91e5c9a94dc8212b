package dev.semel.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.record.Signs;
import dev.semel.store.RecordId;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a call's sender, beyond the name of its record.
 *
 * @param signs what its record keeps of that; null for an operation
 * @param sent what the record of a redirect keeps of its request: see {@link #sentTo}
 * @param alias a pointer that only this sender can name, and that is followed before the claim
 * @param pointer one that is named after the key and the request, whatever the credentials
 * @param byPointer whether that has led the call here, so that the record is not known to be its
 *     own
 */
public record Sender(
    @Nullable Signs signs,
    Supplier<byte[]> sent,
    Replays replays,
    @Nullable RecordId alias,
    @Nullable RecordId pointer,
    boolean byPointer) {
  /** The sender of an operation's call, whose key says it all. */
  public static final Sender TRUSTED =
      new Sender(null, () -> new byte[0], Replays.ALWAYS, null, null, false);

  private static final int HALF = 16;

  /** Whether the duplicate of a finished run is given the result. */
  public enum Replays {
    ALWAYS,
    /** Only if it comes during the run or just after it, as a browser's double click does. */
    DOUBLE_CLICK,
    NEVER
  }

  /** The same with what an operator looks a run up by. */
  public Sender searchable(byte[] key, String endpoint) {
    Signs more =
        requireNonNull(signs)
            .with(Signs.Kind.KEY, key)
            .with(Signs.Kind.ENDPOINT, endpoint.getBytes(UTF_8));
    return new Sender(more, sent, replays, alias, pointer, byPointer);
  }

  /** Joins the digests of what a request sends and of where it sends it. */
  public static byte[] sentTo(byte[] content, byte[] address) {
    byte[] both = Arrays.copyOf(content, 2 * HALF);
    System.arraycopy(address, 0, both, HALF, HALF);
    return both;
  }

  /** Whether this sends what a redirected request has sent, to another address. */
  boolean follows(byte @Nullable [] redirected) {
    if (redirected == null) {
      return false;
    }
    byte[] own = sent.get();
    return redirected.length == own.length && Arrays.mismatch(redirected, own) >= HALF;
  }

  Sender withoutAlias() {
    return new Sender(signs, sent, replays, null, pointer, byPointer);
  }

  Sender ledOn(boolean byItsPointer) {
    return new Sender(signs, sent, replays, null, null, byPointer || byItsPointer);
  }
}
