package dev.semel.servlet.internal.request;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks of non-blocking listeners as a container would: one at a time, on its threads,
 * and not before the dispatch that asked for them has returned.
 */
public final class Callbacks {
  public interface Callback {
    void call() throws IOException;
  }

  private record Pending(Callback callback, Consumer<Throwable> onError) {}

  private final Queue<Pending> queue = new ArrayDeque<>();
  private final Executor container;
  private final BiConsumer<Throwable, Runnable> onFailure;
  private boolean paused;
  private boolean draining;

  /** {@code onFailure} is given a callback's exception, and the call that tells its listener. */
  public Callbacks(Executor container, BiConsumer<Throwable, Runnable> onFailure) {
    this.container = container;
    this.onFailure = onFailure;
  }

  public void add(Callback callback, Consumer<Throwable> onError) {
    synchronized (this) {
      queue.add(new Pending(callback, onError));
    }
    drainSoon();
  }

  public synchronized void pause() {
    paused = true;
  }

  public void resume() {
    synchronized (this) {
      paused = false;
    }
    drainSoon();
  }

  public synchronized void clear() {
    queue.clear();
  }

  private void drainSoon() {
    synchronized (this) {
      if (paused || draining || queue.isEmpty()) {
        return;
      }
      draining = true;
    }
    container.execute(this::drain);
  }

  private void drain() {
    for (Pending next = next(); next != null; next = next()) {
      try {
        next.callback().call();
      } catch (IOException | RuntimeException | Error e) {
        clear();
        Consumer<Throwable> listener = next.onError();
        onFailure.accept(e, () -> listener.accept(e));
      }
    }
  }

  private synchronized @Nullable Pending next() {
    draining = !queue.isEmpty();
    return queue.poll();
  }
}
