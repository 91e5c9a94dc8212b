package dev.semel.spring.test;

import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.spring.internal.UnderTest;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Watches the engine's calls, so that it can forget their records or answer in their place. */
final class Tester implements SemelTester, UnderTest {
  private static final Set<Decision> REFUSALS =
      EnumSet.of(
          Decision.IN_PROGRESS,
          Decision.KEY_REUSED,
          Decision.DUPLICATE,
          Decision.STORE_UNAVAILABLE,
          Decision.OUTCOME_UNKNOWN,
          Decision.RECORD_UNREADABLE);

  /** A retention of zero would mark the record as a lock, which has no steps to remove. */
  private static final Duration NOT_A_LOCK = Duration.ofSeconds(1);

  private final Set<RecordId> seen = ConcurrentHashMap.newKeySet();
  private final Queue<Decision> forced = new ConcurrentLinkedQueue<>();
  private final ObjectProvider<Store> stores;
  private final Cuts cuts;

  Tester(ObjectProvider<Engine> engines, ObjectProvider<Store> stores) {
    this.stores = stores;
    cuts = new Cuts(engines, stores);
    engines.ifAvailable(
        engine ->
            engine.intercept(
                new CallInterceptor() {
                  @Override
                  public @Nullable Decision decide(Call call) {
                    seen.add(call.id());

                    return forced.poll();
                  }

                  @Override
                  public boolean cutsOff(Call call, String step, Point point) {
                    return cuts.strike(call, step, point);
                  }

                  @Override
                  public void threw(Call call, Throwable thrown) {
                    cuts.threw(call, thrown);
                  }
                }));
  }

  @Override
  public void clear() {
    forced.clear();
    cuts.clear();
    for (RecordId id : List.copyOf(seen)) {
      Store store = stores.getObject();
      store
          .find(id)
          .join()
          .ifPresent(
              found -> {
                store.release(new Lease(id, found.owner(), Duration.ZERO, NOT_A_LOCK)).join();
                store.forget(id, found.owner()).join();
              });
      seen.remove(id);
    }
  }

  @Override
  public void forceNext(Decision decision) {
    if (!REFUSALS.contains(decision)) {
      throw new IllegalArgumentException("Only these can be forced: " + REFUSALS);
    }
    forced.add(decision);
  }

  @Override
  public void cutOffBefore(String step) {
    cuts.plan(step, CallInterceptor.Point.BEFORE);
  }

  @Override
  public void cutOffDuring(String step) {
    cuts.plan(step, CallInterceptor.Point.DURING);
  }

  @Override
  public void cutOffAfter(String step) {
    cuts.plan(step, CallInterceptor.Point.AFTER);
  }

  @Override
  public void resume() {
    cuts.resume();
  }
}
