package dev.semel.spring.test;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.RecordStatus;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallInterceptor.Point;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.Assert;

/** Where a user's test wants runs to be cut off, and the runs that were. */
final class Cuts {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private record Cut(String step, Point point) {
    @Override
    public String toString() {
      return point.name().toLowerCase(Locale.ROOT) + " '" + step + "'";
    }
  }

  private final Queue<Cut> planned = new ConcurrentLinkedQueue<>();
  private final Set<String> stepsSeen = ConcurrentHashMap.newKeySet();
  private final Set<RecordId> cutOff = ConcurrentHashMap.newKeySet();
  private final Map<RecordId, Throwable> failures = new ConcurrentHashMap<>();
  private final ObjectProvider<Engine> engines;
  private final ObjectProvider<Store> stores;

  Cuts(ObjectProvider<Engine> engines, ObjectProvider<Store> stores) {
    this.engines = engines;
    this.stores = stores;
  }

  void plan(String step, Point point) {
    Assert.hasText(step, "Name the step at which to cut the run off");
    planned.add(new Cut(step, point));
  }

  /** Whether the run is cut off here. Each planned cut strikes once. */
  boolean strike(Call call, String step, Point point) {
    stepsSeen.add(step);
    boolean strikes = planned.remove(new Cut(step, point));
    if (strikes) {
      cutOff.add(call.id());
    }
    return strikes;
  }

  void threw(Call call, Throwable thrown) {
    failures.put(call.id(), thrown);
  }

  void clear() {
    failures.clear();
    planned.clear();
    stepsSeen.clear();
    cutOff.clear();
  }

  void resume() {
    Engine engine = engines.getIfAvailable();
    if (engine == null) {
      return;
    }
    Assert.state(
        !cutOff.isEmpty(),
        () ->
            "No run has been cut off. The cuts that wait are "
                + planned
                + ", and runs have reached the steps "
                + stepsSeen.stream().sorted().toList());
    for (RecordId id : List.copyOf(cutOff)) {
      cutOff.remove(id);
      failures.remove(id);
      resume(engine, id);
      if (!cutOff.contains(id) && isLapsed(id)) {
        String cause =
            engine.operator().find(id.reference()).flatMap(RecordStatus::cause).orElse("it failed");
        throw new IllegalStateException(
            "The resumed run has not finished, because " + cause + ": reference " + id.reference(),
            failures.get(id));
      }
    }
  }

  private void resume(Engine engine, RecordId id) {
    await(id, () -> find(id).filter(Cuts::isRunning).isEmpty());
    if (!isLapsed(id)) {
      return;
    }
    Assert.state(
        engine.operator().find(id.reference()).map(RecordStatus::isOperation).orElse(true),
        "A request's own steps are resumed only by its retry: send it again with the same key");
    // The node holds a run until the store has answered the write that ends it.
    await(id, () -> engine.operator().resume(id.reference()) || !isLapsed(id));
    long waiting = find(id).map(StoredRecord::owner).orElse(0L);
    await(
        id,
        () ->
            find(id).filter(found -> isRunning(found) || found.owner() == waiting).isEmpty()
                || engine.operator().find(id.reference()).filter(Cuts::goesOn).isEmpty());
  }

  private Optional<StoredRecord> find(RecordId id) {
    return stores.getObject().find(id).join();
  }

  private boolean isLapsed(RecordId id) {
    return find(id).filter(found -> found.state() == StoredRecord.State.LAPSED).isPresent();
  }

  private static boolean isRunning(StoredRecord record) {
    return record.state() == StoredRecord.State.RUNNING;
  }

  private static boolean goesOn(RecordStatus run) {
    return run.state() == StoredRecord.State.RUNNING || run.resumesByItself();
  }

  private static void await(RecordId id, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      Assert.state(
          System.nanoTime() - start < PATIENCE.toNanos() && !Thread.currentThread().isInterrupted(),
          () -> "The run " + id.reference() + " has not ended within a minute");
      LockSupport.parkNanos(MILLISECONDS.toNanos(10));
    }
  }
}
