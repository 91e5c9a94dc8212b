package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import dev.semel.store.StepHead;
import java.time.Instant;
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
    GIVEN_UP,
    /**
     * An idempotent step may have begun. The time stands in the place of a result. Format 3, like
     * those below.
     */
    STARTED,
    /** The same as {@link #GIVEN_UP}, but it is known to have done nothing. */
    REFUSED,
    /** A resumable operation was called. Its name stands in the place of a result. */
    CALLED,
    /** The run goes forward no more: see {@link Undoing}. */
    UNDOING
  }

  /** The name of the one entry that is {@link State#UNDOING}. No step's name is blank. */
  public static final String UNDOING = "";

  public static StepEntry started(String name, Instant at) {
    return new StepEntry(
        name, State.STARTED, new ByteWriter(8).number(at.toEpochMilli()).toByteArray());
  }

  public static StepEntry called(String reference, String operation) {
    return new StepEntry("call " + reference, State.CALLED, operation.getBytes(UTF_8));
  }

  public Instant startedAt() {
    return Instant.ofEpochMilli(new ByteReader(result).number());
  }

  /** The name that the application's code knows it by. */
  public String label() {
    return state == State.CALLED ? new String(result, UTF_8) : name;
  }

  /** False for the entries that are about the run as a whole, or about another run. */
  public boolean isStep() {
    return state != State.CALLED && state != State.UNDOING;
  }

  /** Whether it may have taken effect, and has no result. */
  public boolean isUnsettled() {
    return state == State.BEGUN || state == State.STARTED || state == State.GIVEN_UP;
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
    return read(Checksum.verified(data, VERSION));
  }

  /** The name and state of an entry. Only one that is no longer than its head is checked. */
  public static StepEntry decodeHead(StepHead head) {
    StepEntry entry =
        head.size() == head.data().length ? decode(head.data()) : read(afterVersion(head.data()));
    return mark(entry.name(), entry.state());
  }

  private static ByteReader afterVersion(byte[] head) {
    var in = new ByteReader(head);
    if (in.get() > VERSION) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    return in;
  }

  private static StepEntry read(ByteReader in) {
    State state = in.oneOf(State.values());
    return new StepEntry(in.text(), state, in.rest());
  }

  /** The last entry of each step that has one that counts, in the order in which they began. */
  public static Map<String, StepEntry> latest(Collection<byte[]> log) {
    return latestOf(log.stream().map(StepEntry::decode).toList());
  }

  public static Map<String, StepEntry> latestOf(Collection<StepEntry> log) {
    Map<String, StepEntry> steps = new LinkedHashMap<>();
    for (StepEntry entry : log) {
      if (entry.state() == State.NOT_DONE) {
        steps.remove(entry.name());
      } else {
        steps.put(entry.name(), entry);
      }
    }
    return steps;
  }
}
