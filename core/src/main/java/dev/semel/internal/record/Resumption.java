package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.time.Duration;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How a resumable run goes on if its record is found lapsed.
 *
 * @param began false only if it is known that no step has begun
 * @param leftCallOpen whether an operation that it has called is known to be unfinished
 * @param tries how often nodes have resumed it by themselves
 * @param pause before a node does so again; null if none will
 * @param input a sealed {@link RunInput}, or nothing if only a caller can resume the run
 * @param unconfirmed a step's entry that the store may lack, which the next owner writes first
 * @param requestKey the {@linkplain Keys#searchable digest} of the key of the request that has
 *     called this operation, or nothing
 */
public record Resumption(
    boolean began,
    boolean leftCallOpen,
    int tries,
    @Nullable Duration pause,
    byte[] input,
    @Nullable Unconfirmed unconfirmed,
    Kind kind,
    @Nullable Setback setback,
    byte[] requestKey) {
  private static final int BEGAN = 1;
  private static final int LEFT_CALL_OPEN = 2;
  private static final int MARKS = 4;
  private static final int DELEGATES = 8;
  private static final int WITH_SETBACK = 16;
  private static final int WITH_REQUEST_KEY = 32;

  /** What a run's log shows. */
  public enum Kind {
    /**
     * A node from before format 3 has had the run, so the step after the last one in the log may
     * have begun too.
     */
    UNMARKED,
    /** Every step and call that may have taken effect is in the log. */
    MARKED,
    /** It has no log: it is a request that only hands over to an operation. */
    DELEGATING
  }

  public Resumption(
      boolean began,
      boolean leftCallOpen,
      int tries,
      @Nullable Duration pause,
      byte[] input,
      @Nullable Unconfirmed unconfirmed) {
    this(began, leftCallOpen, tries, pause, input, unconfirmed, Kind.UNMARKED, null, new byte[0]);
  }

  /** For a try that may begin steps, or is to come. */
  public Resumption next(int tried, @Nullable Duration wait) {
    return new Resumption(
        true, leftCallOpen, tried, wait, input, unconfirmed, kind, setback, requestKey);
  }

  public Resumption withoutUnconfirmed() {
    return new Resumption(
        began, leftCallOpen, tries, pause, input, null, kind, setback, requestKey);
  }

  /** With one byte in place of the input, and no unconfirmed step. */
  Resumption outlined() {
    return new Resumption(
        began,
        leftCallOpen,
        tries,
        pause,
        new byte[hasInput() ? 1 : 0],
        null,
        kind,
        setback,
        requestKey);
  }

  /** An encoded {@link StepEntry} and its number. */
  public record Unconfirmed(int number, byte[] data) {}

  public boolean hasInput() {
    return input.length > 0;
  }

  /** Each value that may be absent is one more than it is, and 0 stands for null. */
  void writeTo(ByteWriter out) {
    out.put(
            (began ? BEGAN : 0)
                | (leftCallOpen ? LEFT_CALL_OPEN : 0)
                | (kind == Kind.MARKED ? MARKS : 0)
                | (kind == Kind.DELEGATING ? DELEGATES : 0)
                | (setback != null ? WITH_SETBACK : 0)
                | (requestKey.length > 0 ? WITH_REQUEST_KEY : 0))
        .number(tries)
        .number(pause == null ? 0 : pause.toMillis() + 1)
        .block(input);
    out.number(unconfirmed == null ? 0 : unconfirmed.number() + 1L);
    if (unconfirmed != null) {
      out.block(unconfirmed.data());
    }
    if (setback != null) {
      setback.writeTo(out);
    }
    if (requestKey.length > 0) {
      out.block(requestKey);
    }
  }

  static Resumption readFrom(ByteReader in) {
    return read(in, length -> new AfterPause(in.get(length), in));
  }

  /**
   * The input, and a reader of what follows it.
   *
   * @param rest null to leave out all of that
   */
  record AfterPause(byte[] input, @Nullable ByteReader rest) {}

  /** The function is given the length of the input, which an {@link Outline} passes over. */
  static Resumption read(ByteReader in, LongFunction<AfterPause> reader) {
    int flags = in.get();
    int tries = (int) in.number();
    long pause = in.number();
    AfterPause after = reader.apply(in.number());
    ByteReader rest = after.rest();
    int number = rest == null ? 0 : (int) rest.number();
    return new Resumption(
        (flags & BEGAN) != 0,
        (flags & LEFT_CALL_OPEN) != 0,
        tries,
        pause == 0 ? null : Duration.ofMillis(pause - 1),
        after.input(),
        rest == null || number == 0 ? null : new Unconfirmed(number - 1, rest.block()),
        (flags & DELEGATES) != 0
            ? Kind.DELEGATING
            : (flags & MARKS) != 0 ? Kind.MARKED : Kind.UNMARKED,
        rest == null || (flags & WITH_SETBACK) == 0 ? null : Setback.readFrom(rest),
        rest == null || (flags & WITH_REQUEST_KEY) == 0 ? new byte[0] : rest.block());
  }
}
