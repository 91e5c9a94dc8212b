package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulConnection;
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

  private final CompletableFuture<Server.Connection> ready = new CompletableFuture<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicInteger unanswered = new AtomicInteger();
  private volatile @Nullable StatefulConnection<byte[], byte[]> connection;
  private volatile long since = System.nanoTime();
  private volatile long lastReply = since;
  private volatile boolean condemned;
  private volatile CompletableFuture<?> closing = completedFuture(true);

  /** Blocks until {@link #ready} is complete. */
  void open(Server server) {
    try {
      Server.Connection opened = server.connect();
      if (!server.isCluster()) {
        // A client would reconnect at its own pace, and send the unanswered commands again.
        opened
            .state()
            .addListener(
                new RedisConnectionStateListener() {
                  @Override
                  public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
                    close();
                  }
                });
      }
      connection = opened.state();
      since = System.nanoTime();
      ready.complete(opened);
    } catch (RuntimeException e) {
      since = System.nanoTime();
      ready.completeExceptionally(e);
    }
  }

  CompletableFuture<Server.Connection> ready() {
    return ready;
  }

  /** A try that hangs is given up early. One that failed stays a moment, to pace the next. */
  boolean isWorthUsing() {
    StatefulConnection<byte[], byte[]> open = connection;
    if (open != null) {
      return !condemned && open.isOpen();
    }
    return System.nanoTime() - since < (ready.isDone() ? PAUSE_AFTER_FAILURE : PATIENCE);
  }

  /** Whether it has served long enough that a new connection might fare better. */
  boolean isWorthReplacing() {
    return connection != null && System.nanoTime() - since > SHORTEST_LIFE;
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
      closing = ready.thenCompose(opened -> opened.state().closeAsync());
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
