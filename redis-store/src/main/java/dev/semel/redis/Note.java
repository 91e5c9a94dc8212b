package dev.semel.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.store.Listing;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says that a run is listed, and how. It is written atomically with the record, and {@link
 * UnsettledList} follows it. {@code layout.lua} describes its bytes.
 *
 * @param start in milliseconds; 0 asks the script for the end of the lease
 * @param queue empty if there is no follow-up
 */
record Note(char kind, long owner, long start, long due, String queue) {
  static final char LAPSED = 'L';
  static final char IN_DOUBT = 'C';
  private static final char TAKEN_OVER = 'T';
  private static final int HEAD = 1 + Long.BYTES + 2 * Layout.TIME;

  static Note of(char kind, long owner, Listing listing, long now, long startIfUnknown) {
    Instant start = listing.startedAt();
    return new Note(
        kind,
        owner,
        start == null ? startIfUnknown : Math.max(start.toEpochMilli(), 1),
        now + listing.delay().toMillis(),
        Objects.requireNonNullElse(listing.queue(), ""));
  }

  static @Nullable Note read(byte[] value) {
    if (value.length < HEAD) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(value);
    return new Note(
        (char) in.get(),
        in.getLong(),
        Layout.getTime(in),
        Layout.getTime(in),
        new String(value, HEAD, value.length - HEAD, US_ASCII));
  }

  /** Whether the loss of the present owner is known. */
  boolean isReported() {
    return kind != TAKEN_OVER;
  }

  byte[] bytes() {
    ByteBuffer out = ByteBuffer.allocate(HEAD + queue.length()).put((byte) kind).putLong(owner);
    return Layout.putTime(Layout.putTime(out, start), due).put(Lua.text(queue)).array();
  }
}
