package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.Threads;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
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
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Resumes the operations that this node has, in the background. Each operation has threads of its
 * own, so one that hangs holds up no other.
 */
public final class Resumer {
  /** Another node may have the encryption key or the release that this one lacks. */
  static final Duration IF_UNREADABLE = Duration.ofSeconds(20);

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

  /** Resumes a due run if there is room. If not, {@code onRoom} is called when there is. */
  void offer(UnsettledRun due, Runnable onRoom) {
    Entry entry;
    try {
      entry = context.codec().decode(due.record().data());
    } catch (StoreException damaged) {
      relist(due, Listings.unknown());
      return;
    }
    RunNote note = entry.note();
    Lane lane = note == null ? null : lanes.get(Listings.queueOf(note.route()));
    if (lane == null
        || context.isAtWorkOn(due.id(), due.record())
        || !lane.room().enter(due.id(), lane.target().policy().lease().dividedBy(3))) {
      return;
    }
    threads.execute(
        () -> {
          try {
            Thread.currentThread().setContextClassLoader(lane.loader());
            resume(lane, due, entry);
          } catch (Exception | Error e) {
            context.doubts().threw(lane.name(), due.id().reference(), e);
          } finally {
            if (lane.room().leave(due.id())) {
              onRoom.run();
            }
          }
        });
  }

  public int size() {
    return lanes.values().stream().mapToInt(lane -> lane.room().size()).sum();
  }

  public void stop() {
    setPaused(true);
    threads.shutdown();
  }

  private void resume(Lane lane, UnsettledRun due, Entry entry) throws Exception {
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
    if (Stages.result(new Resume(context, Scheduler.BLOCKING, call, true).of(due.record(), entry))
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
