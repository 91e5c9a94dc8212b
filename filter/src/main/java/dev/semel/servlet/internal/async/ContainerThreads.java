package dev.semel.servlet.internal.async;

import jakarta.servlet.AsyncContext;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the end of an async request to a thread of the container, where it may wait for the store.
 * The handler's own thread may be an event loop, and even the one that reads the store's answers.
 */
final class ContainerThreads {
  private static final Logger log = LoggerFactory.getLogger(ContainerThreads.class);

  private final Queue<Thread> inTasks = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

  /** Starts a task of the handler's, whose thread is then known to be the container's. */
  void start(AsyncContext real, Runnable task) {
    real.start(
        () -> {
          inTasks.add(Thread.currentThread());
          try {
            task.run();
          } finally {
            inTasks.remove(Thread.currentThread());
          }
        });
  }

  /** Runs it here if this thread is one, or if the container has no other to give. */
  void runOnOne(AsyncContext real, Runnable end) {
    if (inTasks.contains(Thread.currentThread())) {
      end.run();
      return;
    }
    waiting.add(end);
    try {
      real.start(this::runWaiting);
    } catch (IllegalStateException | RejectedExecutionException e) {
      var unused = runWaiting();
    }
  }

  /** False if nothing was waiting. */
  boolean runWaiting() {
    boolean any = false;
    for (Runnable end = waiting.poll(); end != null; end = waiting.poll()) {
      any = true;
      try {
        end.run();
      } catch (IllegalStateException e) {
        // Thrown on, it would have Tomcat fail a response that may be another request's by now.
        log.warn("The container had ended an async request before its handler did", e);
      }
    }
    return any;
  }
}
