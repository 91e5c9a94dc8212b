package dev.semel.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.Threads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one link worth using. Whatever has gone wrong, the cure is a new connection: that finds a
 * new primary, a new address or a new password, on any client however it is configured.
 */
final class Connector {
  private static final long GRACE_SECONDS = 5;

  private final Server server;

  /** A try to connect may hang for seconds, so the next needs another thread. */
  private final ScheduledThreadPoolExecutor connecting =
      Threads.scheduler("semel-redis-connect", 8);

  private final Set<Link> retiring = ConcurrentHashMap.newKeySet();
  private volatile Link current;
  private @Nullable Link successor;

  Connector(Server server) {
    this.server = server;
    current = open();
  }

  Link link() {
    Link link = current;
    return link.isWorthUsing() ? link : replace(link);
  }

  /** A cluster's link serves on until its successor is up, as its other shards may be well. */
  synchronized void suspect(Link link) {
    if (link != current || !link.isWorthReplacing() || connecting.isShutdown()) {
      return;
    }
    if (!server.isCluster()) {
      link.condemn();
    } else if (successor == null || (successor.ready().isDone() && !successor.isWorthUsing())) {
      Link next = open();
      successor = next;
      var unused = next.ready().thenRun(() -> promote(next));
    }
  }

  void close() {
    synchronized (this) {
      connecting.shutdownNow();
      current.close();
    }
    retiring.forEach(Link::close);
    current.awaitClosed();
    server.shutDown();
  }

  private synchronized Link replace(Link stale) {
    if (current == stale && !connecting.isShutdown()) {
      promote(open());
    }
    return current;
  }

  private synchronized void promote(Link next) {
    if (connecting.isShutdown()) {
      next.close();
      return;
    }
    Link previous = current;
    current = next;
    successor = null;
    retire(previous);
  }

  /** Commands that are on their way get some time to be answered. */
  private void retire(Link link) {
    if (link.isIdle()) {
      link.close();
      return;
    }
    retiring.add(link);
    var unused =
        connecting.schedule(
            () -> {
              retiring.remove(link);
              link.close();
            },
            GRACE_SECONDS,
            SECONDS);
  }

  private Link open() {
    var link = new Link();
    var unused = link.ready().thenAccept(opened -> opened.onSuperseded(() -> replace(link)));
    connecting.execute(() -> link.open(server));
    return link;
  }
}
