package dev.semel.spring.internal;

import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.spring.test.SemelTester;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.beans.factory.ObjectProvider;

/** Watches the engine's calls, so that it can forget their records or answer in their place. */
public final class Tester implements SemelTester {
  private static final Set<Decision> REFUSALS =
      EnumSet.of(
          Decision.IN_PROGRESS,
          Decision.KEY_REUSED,
          Decision.DUPLICATE,
          Decision.STORE_UNAVAILABLE,
          Decision.OUTCOME_UNKNOWN,
          Decision.RECORD_UNREADABLE);

  private final Set<RecordId> seen = ConcurrentHashMap.newKeySet();
  private final Queue<Decision> forced = new ConcurrentLinkedQueue<>();
  private final ObjectProvider<Store> stores;

  Tester(ObjectProvider<Engine> engines, ObjectProvider<Store> stores) {
    this.stores = stores;
    engines.ifAvailable(
        engine ->
            engine.intercept(
                call -> {
                  seen.add(call.id());
                  Optional.ofNullable(call.fallback()).ifPresent(seen::add);
                  return forced.poll();
                }));
  }

  @Override
  public void clear() {
    forced.clear();
    for (RecordId id : List.copyOf(seen)) {
      Store store = stores.getObject();
      store
          .find(id)
          .join()
          .ifPresent(
              found -> {
                store.release(new Lease(id, found.owner(), Duration.ZERO, Duration.ZERO)).join();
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
}
