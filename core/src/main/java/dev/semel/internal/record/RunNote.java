package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a record says about its run until that is settled.
 *
 * @param route the route's pattern, or the operation's name
 * @param traceId empty if there is none
 * @param keep how long the record stays once its run is in doubt
 * @param declared whether the handler has said that it does not know what it did
 * @param error set if the run ended in an error that retries are given
 * @param resumption set if the run was claimed under {@code resume}
 */
public record RunNote(
    Kind kind,
    String route,
    Instant startedAt,
    String traceId,
    Duration keep,
    boolean declared,
    @Nullable StoredError error,
    @Nullable Resumption resumption) {
  private static final int DECLARED = 1;
  private static final int WITH_ERROR = 2;
  private static final int RESUMABLE = 4;

  /** The order is part of the stored format. */
  public enum Kind {
    REQUEST,
    OPERATION,
    /** The record only leads to another, and has no run. */
    ALIAS
  }

  /**
   * An answer that does not show what the run did: a 5xx, or a retryable refusal that was thrown.
   *
   * @param at when it was answered
   * @param retention how long after that its body is kept
   * @param summary what takes the place of the body
   * @param dropped whether that has happened
   */
  public record StoredError(Instant at, Duration retention, byte[] summary, boolean dropped) {}

  public RunNote declared(boolean unknown) {
    return new RunNote(kind, route, startedAt, traceId, keep, unknown, error, resumption);
  }

  public RunNote with(@Nullable StoredError other) {
    return new RunNote(kind, route, startedAt, traceId, keep, declared, other, resumption);
  }

  public RunNote with(@Nullable Resumption other) {
    return new RunNote(kind, route, startedAt, traceId, keep, declared, error, other);
  }

  byte[] encode() {
    var out = new ByteWriter(64);
    out.put(
        (declared ? DECLARED : 0)
            | (error != null ? WITH_ERROR : 0)
            | (resumption != null ? RESUMABLE : 0));
    out.oneOf(kind)
        .text(route)
        .number(startedAt.toEpochMilli())
        .text(traceId)
        .number(keep.toMillis());
    if (error != null) {
      out.number(error.at().toEpochMilli()).number(error.retention().toMillis());
      out.block(error.summary()).put(error.dropped() ? 1 : 0);
    }
    if (resumption != null) {
      resumption.writeTo(out);
    }
    return out.toByteArray();
  }

  /** Passes over flags and trailing bytes that it does not know. */
  static RunNote decode(byte[] bytes) {
    return read(new ByteReader(bytes), Resumption::readFrom);
  }

  static RunNote read(ByteReader in, Function<ByteReader, Resumption> resumption) {
    int flags = in.get();
    return new RunNote(
        in.oneOf(Kind.values()),
        in.text(),
        Instant.ofEpochMilli(in.number()),
        in.text(),
        Duration.ofMillis(in.number()),
        (flags & DECLARED) != 0,
        (flags & WITH_ERROR) == 0
            ? null
            : new StoredError(
                Instant.ofEpochMilli(in.number()),
                Duration.ofMillis(in.number()),
                in.block(),
                in.get() != 0),
        (flags & RESUMABLE) == 0 ? null : resumption.apply(in));
  }
}
