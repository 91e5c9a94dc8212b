package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One connection, from the try to open it until it is retired. */
final class Link {
  private static final int MAX_UNANSWERED = 10_000;
  private static final long PATIENCE = SECONDS.toNanos(2);
  private static final long PAUSE_AFTER_FAILURE = MILLISECONDS.toNanos(100);
  private static final long SHORTEST_LIFE = MILLISECONDS.toNanos(500);

  private final CompletableFuture<Connection> ready = new CompletableFuture<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicInteger unanswered = new AtomicInteger();
  private volatile @Nullable Connection connection;
  private volatile long since = System.nanoTime();
  private volatile long lastReply = since;
  private volatile boolean condemned;
  private volatile CompletableFuture<?> closing = completedFuture(true);

  /** Blocks until {@link #ready} is complete. */
  void open(Server server) {
    try {
      Connection opened = server.connect();
      connection = opened;
      since = System.nanoTime();
      ready.complete(opened);
    } catch (RuntimeException e) {
      since = System.nanoTime();
      ready.completeExceptionally(e);
    }
  }

  CompletableFuture<Connection> ready() {
    return ready;
  }

  /** A try that hangs is given up early. One that failed stays a moment, to pace the next. */
  boolean isWorthUsing() {
    Connection open = connection;
    if (open != null) {
      return !condemned && open.isOpen();
    }
    return System.nanoTime() - since < (ready.isDone() ? PAUSE_AFTER_FAILURE : PATIENCE);
  }

  /** Whether it has served long enough that a new connection might fare better. */
  boolean isWorthReplacing() {
    return connection != null && isOlderThan(SHORTEST_LIFE);
  }

  boolean isOlderThan(long nanos) {
    return System.nanoTime() - since > nanos;
  }

  void condemn() {
    condemned = true;
  }

  /** False if too many commands already wait on this link. */
  boolean enter() {
    return unanswered.getAndUpdate(count -> Math.min(count + 1, MAX_UNANSWERED)) < MAX_UNANSWERED;
  }

  void leave() {
    unanswered.decrementAndGet();
    lastReply = System.nanoTime();
  }

  boolean isSilentSince(long time) {
    return lastReply - time < 0;
  }

  boolean isIdle() {
    return unanswered.get() == 0;
  }

  /** Closes the connection now, or as soon as it opens. */
  void close() {
    if (closed.compareAndSet(false, true)) {
      condemned = true;
      closing =
          ready.thenCompose(
              opened -> {
                opened.close();
                return opened.gone();
              });
    }
  }

  /** A client that shuts down under a closing connection warns of it. */
  void awaitClosed() {
    if (connection != null) {
      var unused =
          closing.handle((done, failure) -> true).completeOnTimeout(false, 1, SECONDS).join();
    }
  }
}
