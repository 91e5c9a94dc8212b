package dev.semel.it;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.internal.NodeClock;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** One node's way to a shared store, which a test can cut in whole or for one call. */
final class Link {
  final Store store;

  private volatile boolean down;
  private volatile String broken = "";
  private volatile Fault next;

  private record Fault(String method, AtomicInteger skip, boolean lands) {}

  Link(Store shared) {
    store = through(shared);
  }

  /** The node's calls fail and change nothing, so to other nodes it has died. */
  void cut() {
    down = true;
  }

  void mend() {
    down = false;
  }

  /** One later call of a method fails, after or without reaching the store. */
  void fail(String method, int skip, boolean lands) {
    next = new Fault(method, new AtomicInteger(skip), lands);
  }

  void failEach(String method) {
    broken = method;
  }

  private Store through(Store target) {
    return (Store)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            target instanceof NodeClock.Source
                ? new Class<?>[] {Store.class, NodeClock.Source.class}
                : new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (method.getReturnType() != CompletableFuture.class) {
                return method.invoke(target, arguments);
              }
              var lost = new StoreException(StoreException.Kind.UNSURE, "the link is cut");
              Fault fault = next;
              boolean fails =
                  fault != null
                      && fault.method().equals(method.getName())
                      && fault.skip().getAndDecrement() == 0;
              if (down || broken.equals(method.getName()) || (fails && !fault.lands())) {
                return failedFuture(lost);
              }
              var reply = (CompletableFuture<?>) method.invoke(target, arguments);
              return fails ? reply.thenCompose(landed -> failedFuture(lost)) : reply;
            });
  }
}
