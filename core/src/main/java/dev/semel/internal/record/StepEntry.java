package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One entry in a run's log of steps. A step's last entry says where it stands.
 *
 * <pre>
 * version, state, name, result, CRC-32C of all that
 * </pre>
 *
 * @param result {@linkplain Seals sealed}; nothing unless the step is done or given up
 */
public record StepEntry(String name, State state, byte[] result) {
  private static final int VERSION = 1;

  /** The order is part of the stored format. */
  public enum State {
    BEGUN,
    DONE,
    /** It began, and is known to have done nothing. */
    NOT_DONE,
    /** It is done, with a result that an operator has written, and may correct. */
    RESOLVED,
    /** It threw, and the run went on without it. The exception stands in the place of a result. */
    GIVEN_UP
  }

  public boolean isDone() {
    return state == State.DONE || state == State.RESOLVED;
  }

  public StepEntry as(State other) {
    return new StepEntry(name, other, result);
  }

  public static StepEntry mark(String name, State state) {
    return new StepEntry(name, state, new byte[0]);
  }

  public byte[] encode() {
    return Checksum.appendTo(
        new ByteWriter(result.length + 32).put(VERSION).oneOf(state).text(name).put(result));
  }

  /** Throws an unreadable {@link StoreException} for what it cannot read whole. */
  public static StepEntry decode(byte[] data) {
    ByteReader in = Checksum.verified(data, VERSION);
    State state = in.oneOf(State.values());
    return new StepEntry(in.text(), state, in.rest());
  }

  /** The steps that are done or in doubt, in the order in which they began. */
  public static Map<String, StepEntry> latest(Collection<byte[]> log) {
    Map<String, StepEntry> steps = new LinkedHashMap<>();
    for (byte[] data : log) {
      StepEntry entry = decode(data);
      if (entry.state() == State.NOT_DONE) {
        steps.remove(entry.name());
      } else {
        steps.put(entry.name(), entry);
      }
    }
    return steps;
  }
}
