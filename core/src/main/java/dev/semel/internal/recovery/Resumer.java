package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Outline;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Listings;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Resume;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.Verdict;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Resumes the operations that this node has, in the background. Each operation has threads of its
 * own, so one that hangs holds up no other.
 */
public final class Resumer {
  /** Another node may have the encryption key or the release that this one lacks. */
  static final Duration IF_UNREADABLE = Duration.ofSeconds(20);

  /** After this a run that waits at the gate goes to the end of its queue, and frees its place. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** How often a run holds its arguments, in one form or another, and how often its steps. */
  private static final int COPIES_OF_RECORD = 10;

  private static final int COPIES_OF_STEPS = 4;

  private final ResumeGate gate = new ResumeGate(Runtime.getRuntime().maxMemory() / 4);

  /**
   * The owners from whom this node has tried to take a run since the last sweep. It does not try
   * twice, so that one which it cannot take neither spins nor holds up the rest.
   */
  private final Map<RecordId, Long> setbacks = new ConcurrentHashMap<>();

  private final ListedRecords listed;
  private final Map<String, Lane> lanes = new ConcurrentHashMap<>();

  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.named("semel-resume"));
  private final EngineContext context;

  /** An operation that can run with no caller. */
  public interface Target {
    /** Whether its settings are all there. */
    boolean isReady();

    Policy policy();

    /** Performs a run and ends it, or throws what the work threw. */
    void resume(Call call, Run run, RunInput input) throws Exception;
  }

  private record Lane(String name, Target target, ClassLoader loader, ResumeRoom room) {}

  public Resumer(EngineContext context) {
    this.context = context;
    listed = new ListedRecords(context);
  }

  /** False if the name has a target already. */
  public boolean register(String operation, Target target) {
    var lane =
        new Lane(
            operation, target, Thread.currentThread().getContextClassLoader(), new ResumeRoom());
    return lanes.putIfAbsent(Listings.queueOf(operation), lane) == null;
  }

  /** Starts no more runs, and hands those under way on at their next step; or takes that back. */
  public void setPaused(boolean paused) {
    context.resumable().setShuttingDown(paused);
  }

  public List<String> operations() {
    return lanes.values().stream().map(Lane::name).toList();
  }

  Set<String> queuesWithRoom() {
    Set<String> queues = new HashSet<>();
    lanes.forEach(
        (queue, lane) -> {
          if (lane.room().hasRoom() && lane.target().isReady()) {
            queues.add(queue);
          }
        });
    return context.resumable().isShuttingDown() ? Set.of() : queues;
  }

  /** Lets the runs that could not be taken over be tried again. */
  void forgetSetbacks() {
    setbacks.clear();
  }

  /**
   * Resumes due runs as far as there is room, and calls {@code onRoom} as each ends.
   *
   * @return whether an operation still has room, because most of its {@code limit} runs were passed
   *     over
   */
  boolean offer(List<UnsettledRun> due, int limit, Runnable onRoom) {
    Map<Lane, Integer> passedOver = new HashMap<>();
    for (UnsettledRun run : due) {
      Entry entry = entryOf(run);
      RunNote note = entry == null ? null : entry.note();
      Lane lane = note == null ? null : lanes.get(Listings.queueOf(note.route()));
      if (lane != null
          && lane.room().hasRoom()
          && !start(lane, run, requireNonNull(entry), onRoom)) {
        passedOver.merge(lane, 1, Integer::sum);
      }
    }
    return due.size() >= limit
        && passedOver.entrySet().stream()
            .anyMatch(lane -> lane.getValue() > limit / 2 && lane.getKey().room().hasRoom());
  }

  private @Nullable Entry entryOf(UnsettledRun due) {
    try {
      return listed.outlineOrWhole(due).orElse(null);
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.UNREADABLE) {
        throw e;
      }
      relist(due, Listings.unknown());
      return null;
    }
  }

  private boolean start(Lane lane, UnsettledRun due, Entry outline, Runnable onRoom) {
    RecordId id = due.id();
    if (Long.valueOf(due.record().owner()).equals(setbacks.get(id))
        || context.isAtWorkOn(id, due.record())
        || !lane.room().enter(id, lane.target().policy().lease().dividedBy(3))) {
      return false;
    }
    threads.execute(
        () -> {
          try {
            Thread.currentThread().setContextClassLoader(lane.loader());
            resumeInTurn(lane, due, outline);
          } catch (Exception | Error e) {
            // A refusal is a run's proper end. If its undoing is cut off, that is logged as well.
            if (!requireNonNull(lane.target().policy().resume()).endsRun(e)) {
              context.doubts().threw(lane.name(), id.reference(), e);
            }
          } finally {

            setbacks.put(id, due.record().owner());
            lane.room().leave(id);
            onRoom.run();
          }
        });
    return true;
  }

  public int size() {
    return lanes.values().stream().mapToInt(lane -> lane.room().size()).sum();
  }

  public void stop() {
    setPaused(true);
    threads.shutdown();
  }

  private void resumeInTurn(Lane lane, UnsettledRun due, Entry outline) throws Exception {
    Outline large = listed.outlineOf(due);
    long weight =
        COPIES_OF_RECORD * (large == null ? 0 : large.size())
            + COPIES_OF_STEPS * listed.sizeOfSteps(due.id());
    try (var pass = gate.enter(weight, timeAlone(outline, lane.target().policy()), PATIENCE)) {
      if (context.resumable().isShuttingDown()) {
        return;
      }
      if (pass == null) {
        relist(due, new Listing(null, Listings.queueOf(lane.name()), PATIENCE));
        return;
      }
      // While this waited, the old owner may have woken and said how its try ended.
      StoredRecord found =
          listed.reread(due).filter(now -> now.state() == StoredRecord.State.LAPSED).orElse(null);
      if (found != null) {
        resume(lane, due, found);
      }
    }
  }

  /**
   * Zero unless a try in the background has ended with its node. It doubles with each try, so that
   * a slow run gets to its end too.
   */
  private static Duration timeAlone(Entry entry, Policy policy) {
    Resumption resumption = requireNonNull(entry.resumption());
    boolean wasHandedOn = Duration.ZERO.equals(resumption.pause());
    if (resumption.tries() == 0 || wasHandedOn || entry.unfinished().loss() != Loss.SILENCE) {
      return Duration.ZERO;
    }
    Duration time = policy.lease().multipliedBy(1L << Math.min(resumption.tries() - 1, 10));
    return Collections.min(List.of(time, policy.maxRun()));
  }

  private void resume(Lane lane, UnsettledRun due, StoredRecord found) throws Exception {
    Entry entry;
    try {
      entry = context.codec().decode(found.data());
    } catch (StoreException damaged) {
      relist(due, Listings.unknown());
      return;
    }
    RecordId id = due.id();
    Resumption resumption = requireNonNull(entry.resumption());
    if (resumption.pause() == null) {
      relist(due, Listings.of(entry));
      return;
    }
    RunInput input;
    try {
      input = context.codec().seals().inputOf(id, resumption);
    } catch (StoreException unreadable) {
      relist(due, new Listing(null, Listings.queueOf(lane.name()), IF_UNREADABLE));
      throw unreadable;
    }
    var call =
        Call.ofOperation(
            id, input.key(), entry.fingerprint(), lane.name(), lane.target().policy(), input, null);
    if (Stages.result(new Resume(context, Scheduler.BLOCKING, call, true).of(found, entry))
        instanceof Verdict.Proceed proceed) {
      try {
        lane.target().resume(call, proceed.run(), input);
      } finally {
        // Only the first end counts, so this ends just a run whose work could not even start.
        var unused = proceed.run().abandon();
      }
    }
  }

  private void relist(UnsettledRun due, Listing listing) {
    var unused =
        context
            .store()
            .await("enlist", store -> store.enlist(due.id(), due.record().owner(), listing));
  }
}
