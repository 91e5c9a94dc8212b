package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.time.Duration;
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
 */
public record Resumption(
    boolean began,
    boolean leftCallOpen,
    int tries,
    @Nullable Duration pause,
    byte[] input,
    @Nullable Unconfirmed unconfirmed) {
  private static final int BEGAN = 1;
  private static final int LEFT_CALL_OPEN = 2;

  /** An encoded {@link StepEntry} and its number. */
  public record Unconfirmed(int number, byte[] data) {}

  public boolean hasInput() {
    return input.length > 0;
  }

  /** Each value that may be absent is one more than it is, and 0 stands for null. */
  void writeTo(ByteWriter out) {
    out.put((began ? BEGAN : 0) | (leftCallOpen ? LEFT_CALL_OPEN : 0))
        .number(tries)
        .number(pause == null ? 0 : pause.toMillis() + 1)
        .block(input);
    out.number(unconfirmed == null ? 0 : unconfirmed.number() + 1L);
    if (unconfirmed != null) {
      out.block(unconfirmed.data());
    }
  }

  static Resumption readFrom(ByteReader in) {
    int flags = in.get();
    int tries = (int) in.number();
    long pause = in.number();
    byte[] input = in.block();
    int number = (int) in.number();
    return new Resumption(
        (flags & BEGAN) != 0,
        (flags & LEFT_CALL_OPEN) != 0,
        tries,
        pause == 0 ? null : Duration.ofMillis(pause - 1),
        input,
        number == 0 ? null : new Unconfirmed(number - 1, in.block()));
  }
}
