package dev.semel.concurrency.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.concurrency.LockProvider;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

/**
 * Presents the locks that a {@link LockProvider} has granted as a store, so that they are renewed
 * and released by the same code as Semel's own. It keeps no records.
 */
final class ProviderHolds {
  /** An entry goes with its lease, even if its release never succeeded. */
  private final Map<Lease, LockProvider.Hold> holds =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** A provider is not asked again about a lock that it has once called lapsed. */
  private final Set<Lease> lapsed =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  void add(Lease lease, LockProvider.Hold hold) {
    holds.put(lease, hold);
  }

  private CompletableFuture<Boolean> renew(Lease lease) {
    LockProvider.Hold hold = holds.get(lease);
    if (hold == null || lapsed.contains(lease)) {
      return completedFuture(false);
    }
    return hold.renew()
        .thenApply(
            held -> {
              if (!held) {
                lapsed.add(lease);
              }
              return held;
            });
  }

  private CompletableFuture<Void> release(Lease lease) {
    LockProvider.Hold hold = holds.get(lease);
    return hold == null
        ? CompletableFuture.allOf()
        : hold.release().thenRun(() -> holds.remove(lease));
  }

  /** A lock that has been granted is only ever renewed and released. */
  Store asStore() {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "renew" -> renew((Lease) arguments[0]);
                  case "release" -> release((Lease) arguments[0]);
                  case "toString" -> "the lock provider";
                  default ->
                      throw new UnsupportedOperationException("A lock provider keeps no records");
                });
  }
}
