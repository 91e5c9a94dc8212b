package dev.semel.internal.delivery;

import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides which call goes to the store next. What does not fit the {@link LoadLimit} waits here,
 * where a renewal can pass a claim, and where a claim that waits too long is known to be unsent.
 */
final class CallQueue {
  /** A call counts once more for each of these that it carries. */
  private static final int BYTES_PER_CALL = 8192;

  /**
   * The kinds of call, most urgent first. Each has a share that it may send even when the window is
   * full, so that calls of one kind that hang cannot stop the others.
   */
  enum Lane {
    RENEWAL,
    /** The first try of a completion, an abandonment or a release. */
    ENDING,
    /** A later try of one. */
    REPEAT,
    CLAIM;

    private int share(int window) {
      return switch (this) {
        case RENEWAL -> Math.max(2, window / 2);
        case ENDING -> Math.max(16, window / 2);
        case REPEAT, CLAIM -> 1;
      };
    }
  }

  /**
   * One call's place. It is given back through {@link #answered}, {@link #failed} or {@link #pass}.
   */
  static final class Turn {
    private final CompletableFuture<Boolean> granted = new CompletableFuture<>();
    private final long askedAt = System.nanoTime();
    private final Lane lane;
    private final int weight;
    private int load;

    private Turn(Lane lane, int bytes) {
      this.lane = lane;
      weight = 1 + bytes / BYTES_PER_CALL;
    }

    CompletableFuture<Boolean> granted() {
      return granted;
    }

    long askedAt() {
      return askedAt;
    }
  }

  private static final class Line {
    final Set<Turn> waiting = new LinkedHashSet<>();
    int load;
  }

  private static final Lane[] LANES = Lane.values();

  private final Map<Lane, Line> lines = new EnumMap<>(Lane.class);
  private final Set<Turn> underWay = new LinkedHashSet<>();
  private final Queue<Turn> toTell = new ArrayDeque<>();
  private final long timeout;
  private final LoadLimit window;
  private int load;
  private boolean telling;
  private long overloadedUntil = System.nanoTime();
  private volatile long lastAnswerAt = System.nanoTime();
  private volatile long lastWriteAt = System.nanoTime();
  private volatile long lastWriteTook;

  CallQueue(long timeout) {
    this.timeout = timeout;
    window = new LoadLimit(timeout, System.nanoTime());
    for (Lane lane : LANES) {
      lines.put(lane, new Line());
    }
  }

  /** A turn that is granted already, or will be. */
  synchronized Turn ask(Lane lane, int bytes) {
    var turn = new Turn(lane, bytes);
    if (hasRoom(lane)) {
      start(turn, turn.askedAt);
      turn.granted.complete(true);
    } else {
      line(lane).waiting.add(turn);
    }
    return turn;
  }

  /**
   * Null if the claim is refused at once. A burst may queue. But once a claim has waited in vain,
   * the queue is kept short for as long as claims keep being refused.
   */
  synchronized @Nullable Turn askToClaim() {
    Set<Turn> waiting = line(Lane.CLAIM).waiting;
    if (!waiting.isEmpty()) {
      long now = System.nanoTime();
      boolean isLong =
          waiting.size() >= Math.max(2, window.size() / 2)
              || now - waiting.iterator().next().askedAt > timeout / 2;
      if (isLong && now - overloadedUntil < 0) {
        overloadedUntil = now + timeout;
        return null;
      }
    }
    return ask(Lane.CLAIM, 0);
  }

  /** With {@code wrote}, the call made or completed a record. */
  void answered(Turn turn, long sentAt, boolean wrote) {
    long now = System.nanoTime();
    long took = now - sentAt;
    synchronized (this) {
      lastAnswerAt = now;
      window.answered(turn.lane, turn.load, overtakenBy(turn), sentAt, took, wrote);
      if (wrote) {
        lastWriteAt = now;
        lastWriteTook = took;
        if (window.metNoQueue(took) && load < window.size() / 2) {
          overloadedUntil = now;
        }
      }
      if (!end(turn, now)) {
        return;
      }
    }
    tell();
  }

  /** A failure that came in time says nothing of the load. */
  void failed(Turn turn, long sentAt) {
    long now = System.nanoTime();
    synchronized (this) {
      if (now - sentAt >= timeout) {
        window.late(turn.lane, turn.load, sentAt, now - sentAt);
      }
      if (!end(turn, now)) {
        return;
      }
    }
    tell();
  }

  /** Gives up a turn, granted or not, whose call was not sent. */
  void pass(Turn turn) {
    synchronized (this) {
      if (line(turn.lane).waiting.remove(turn) || !end(turn, System.nanoTime())) {
        return;
      }
    }
    tell();
  }

  synchronized void claimWaitedInVain() {
    overloadedUntil = System.nanoTime() + timeout;
  }

  boolean hasAnsweredSince(long time) {
    return lastAnswerAt - time > 0;
  }

  boolean hasWrittenSince(long time) {
    return lastWriteAt - time > 0;
  }

  /** How long the last write took, or how long none has been answered, whichever is more. */
  long writeTime() {
    return Math.max(lastWriteTook, System.nanoTime() - lastWriteAt);
  }

  @SuppressWarnings("NullAway") // Every lane has a line.
  private Line line(Lane lane) {
    return lines.get(lane);
  }

  private LoadLimit.Overtaken overtakenBy(Turn turn) {
    int ahead = 0;
    boolean hasClaim = false;
    for (Turn earlier : underWay) {
      if (earlier == turn) {
        break;
      }
      ahead += earlier.weight;
      hasClaim |= earlier.lane == Lane.CLAIM;
    }
    return new LoadLimit.Overtaken(ahead, hasClaim);
  }

  private boolean hasRoom(Lane lane) {
    return load < window.size() || line(lane).load < lane.share(window.size());
  }

  private void start(Turn turn, long now) {
    load += turn.weight;
    line(turn.lane).load += turn.weight;
    turn.load = load;
    underWay.add(turn);
    window.sending(load, now);
  }

  /** Hands the room on. True if the caller must then {@link #tell} the new holders. */
  private boolean end(Turn turn, long now) {
    underWay.remove(turn);
    load -= turn.weight;
    line(turn.lane).load -= turn.weight;
    for (Lane lane : LANES) {
      Set<Turn> waiting = line(lane).waiting;
      while (!waiting.isEmpty() && hasRoom(lane)) {
        Turn next = waiting.iterator().next();
        waiting.remove(next);
        start(next, now);
        toTell.add(next);
      }
    }
    boolean mustTell = !telling && !toTell.isEmpty();
    telling |= mustTell;
    return mustTell;
  }

  /**
   * Runs outside the lock, as a holder may call the store. One thread does it, in a loop, since a
   * call that fails at once would else grant the next from within itself, without end.
   */
  private void tell() {
    for (Turn next; (next = nextToTell()) != null; ) {
      next.granted.complete(true);
    }
  }

  private synchronized @Nullable Turn nextToTell() {
    Turn next = toTell.poll();
    telling = next != null;
    return next;
  }
}
