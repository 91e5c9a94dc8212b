package dev.semel.internal.run;

import dev.semel.internal.ByteReader;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Signs;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How a call compares with the one that made a record. */
public enum Likeness {
  /** It is surely the same request from the same sender. */
  SAME,
  /**
   * The same, but it has no key and comes too late for a double click, so the repeat may be meant.
   */
  LATE_CLICK,
  /**
   * It may be a retry, and may be somebody else's request. It must neither run nor get the result.
   */
  UNSURE,
  OTHER_REQUEST,
  /** The record only leads to the call's own, as that of a redirect which the call follows. */
  ELSEWHERE;

  private static final Duration DOUBLE_CLICK = Duration.ofSeconds(2);

  /** The first line that applies gives the likeness. */
  static Likeness of(EngineContext context, Call call, Entry entry) {
    if (entry.sign(Signs.Kind.LEADS_TO) != null) return ELSEWHERE;
    if (call.sender().follows(entry.sign(Signs.Kind.REDIRECTED))) return ELSEWHERE;
    if (call.sender().byPointer()) return UNSURE;
    if (!context.codec().matches(call.id(), entry, call.fingerprint())) return OTHER_REQUEST;
    if (signedDifference(call, entry) != null) return UNSURE;
    return call.sender().replays() == Sender.Replays.DOUBLE_CLICK && !hasJustEnded(context, entry)
        ? LATE_CLICK
        : SAME;
  }

  /** Why a call is not known to come from the record's sender, or null. */
  static Signs.@Nullable Kind difference(Call call, Entry entry) {
    return call.sender().byPointer() ? Signs.Kind.CREDENTIALS : signedDifference(call, entry);
  }

  /** A record from before format 3 has no signs, and goes by its name alone. */
  private static Signs.@Nullable Kind signedDifference(Call call, Entry entry) {
    Signs own = call.sender().signs();
    return own == null || entry.signs() == null ? null : own.differenceFrom(entry.signs());
  }

  private static boolean hasJustEnded(EngineContext context, Entry entry) {
    byte[] ended = entry.sign(Signs.Kind.ENDED);
    return ended != null
        && Instant.ofEpochMilli(new ByteReader(ended).number())
            .plus(DOUBLE_CLICK)
            .isAfter(context.clock().now());
  }
}
