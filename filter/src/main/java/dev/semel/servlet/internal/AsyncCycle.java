package dev.semel.servlet.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.record.Loss;
import dev.semel.servlet.internal.request.Callbacks;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a request through async processing, so that the response is recorded before the container
 * ends it. This is the container's only listener for the handler, whose own listeners hear of each
 * event after the record is right.
 */
final class AsyncCycle implements AsyncListener {
  private static final Logger log = LoggerFactory.getLogger(AsyncCycle.class);

  private enum State {
    /** No async processing has begun in the current dispatch. */
    SYNC,
    OPEN,
    COMPLETING,
    DISPATCHING
  }

  private final Exchange exchange;
  private final Vigil.Limit vigils;
  private final ContainerThreads threads = new ContainerThreads();
  private final Callbacks callbacks =
      new Callbacks(task -> start(context().real(), task), this::callbackFailed);
  private volatile @Nullable GuardedAsyncContext context;
  private volatile long startedAt;
  private volatile boolean failed;
  private final AtomicBoolean completed = new AtomicBoolean();

  /**
   * Undertow ends a request from within the write that fails, where no thread can keep a vigil. It
   * does not recycle the request, so the handler goes on alone, and its end completes the cycle.
   */
  private volatile boolean orphaned;

  private State state = State.SYNC;
  private boolean inDispatch;
  private @Nullable Vigil vigil;

  AsyncCycle(Exchange exchange, Vigil.Limit vigils) {
    this.exchange = exchange;
    this.vigils = vigils;
  }

  boolean hasStarted() {
    return context != null;
  }

  GuardedAsyncContext context() {
    return requireNonNull(context);
  }

  Callbacks callbacks() {
    return callbacks;
  }

  synchronized boolean isOpen() {
    return state == State.OPEN;
  }

  AsyncContext started(AsyncContext real, boolean original) {
    GuardedAsyncContext previous = context;
    var next = new GuardedAsyncContext(this, real, original);
    real.addListener(this);
    synchronized (this) {
      state = State.OPEN;
      context = next;
      startedAt = System.nanoTime();
    }
    if (previous != null) {
      previous.tell(AsyncListener::onStartAsync, next, null);
    }
    return next;
  }

  /** False if the filter is already further up in this dispatch. */
  synchronized boolean enterDispatch() {
    if (inDispatch) {
      return false;
    }
    inDispatch = true;
    state = State.SYNC;
    callbacks.pause();
    return true;
  }

  void leaveDispatch() {
    State left;
    synchronized (this) {
      inDispatch = false;
      left = state;
    }
    if (orphaned && left != State.OPEN) {
      exchange.finish();
      completeCycle(null);
    } else if (left == State.SYNC) {
      exchange.finish();
    } else if (left == State.COMPLETING) {
      finishAndComplete(context().real());
    } else if (left == State.OPEN) {
      callbacks.resume();
    }
  }

  /** Like the container's, it takes effect only when the dispatch that is under way returns. */
  void complete(AsyncContext real) {
    callbacks.clear();
    synchronized (this) {
      state = State.COMPLETING;
      if (inDispatch || handOver(() -> finishAndComplete(real))) {
        return;
      }
    }
    endOnContainerThread(
        real, orphaned ? () -> completeCycle(null) : () -> finishAndComplete(real));
  }

  /** The handler has ended the response after the first dispatch, but not yet the cycle. */
  void responseEnded() {
    State now;
    synchronized (this) {
      now = state;
    }
    if (now == State.SYNC) {
      exchange.finish();
    } else if (now != State.COMPLETING) {
      endOnContainerThread(context().real(), exchange::finish);
    }
  }

  void start(AsyncContext real, Runnable task) {
    threads.start(real, task);
  }

  private void endOnContainerThread(AsyncContext real, Runnable end) {
    if (exchange.isOver()) {
      end.run();
    } else {
      threads.runOnOne(real, end);
    }
  }

  void dispatch(Runnable realDispatch) {
    callbacks.clear();
    exchange.beforeDispatch();
    synchronized (this) {
      state = State.DISPATCHING;
      if (handOver(realDispatch)) {
        return;
      }
    }
    if (orphaned) {
      endOnContainerThread(context().real(), () -> completeCycle(null));
    } else {
      unlessClientHungUp(realDispatch);
    }
  }

  /** Gives the handler's listeners the error that was kept from them. */
  void giveUpOrphan() {
    if (orphaned && isOpen() && !exchange.isOver()) {
      exchange.fail(Loss.CUT_OFF);
      context()
          .tell(
              AsyncListener::onError,
              context(),
              new IOException("The client has closed the connection"));
      completeCycle(null);
    }
  }

  void taskFailed() {
    exchange.fail(Loss.EXCEPTION);
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    if (handlerCompletedInTime()) {
      return;
    }
    exchange.fail(Loss.CUT_OFF);
    context().tell(AsyncListener::onTimeout, context(), null);
  }

  @Override
  public void onError(AsyncEvent event) {
    failed = true;
    if (exchange.recording().isBeingWrittenByThisThread() && !exchange.isOver()) {
      orphaned = true;
      exchange.recording().clientHungUp(new IOException(event.getThrowable()));
      return;
    }
    if (event.getThrowable() instanceof IOException hangUp && !exchange.isOver()) {
      exchange.recording().clientHungUp(hangUp);
    }
    if (exchange.recording().hasClientHungUp() && !exchange.isOver()) {
      Runnable end = awaitHandler();
      if (end != null) {
        unlessClientHungUp(end);
        return;
      }
      if (!isOpen()) {
        return;
      }
    }
    if (!handlerCompletedInTime()) {
      exchange.fail(isOpen() ? Loss.CUT_OFF : Loss.EXCEPTION);
      context().tell(AsyncListener::onError, context(), event.getThrowable());
    }
  }

  /** Carries out an end that came before the container's event, but has not found a thread yet. */
  private boolean handlerCompletedInTime() {
    return threads.runWaiting() && !isOpen();
  }

  @Override
  public void onComplete(AsyncEvent event) {
    if (orphaned) {
      return;
    }
    if (exchange.recording().hasClientHungUp() && !exchange.isOver()) {
      // Whatever the handler ends with, it is too late to ask the container for it.
      var unused = awaitHandler();
    }
    completeCycle(event.getThrowable());
  }

  private void completeCycle(@Nullable Throwable cause) {
    if (completed.getAndSet(true)) {
      return;
    }
    State last;
    synchronized (this) {
      last = state;
    }
    exchange.containerFinished(last == State.COMPLETING, last != State.OPEN, failed);
    try {
      context().tell(AsyncListener::onComplete, context(), cause);
    } finally {
      exchange.close();
    }
  }

  /** The next cycle is taken up in {@link #started}, which the handler's call is about to reach. */
  @Override
  public void onStartAsync(AsyncEvent event) {}

  /** The call with which the handler ends the cycle, or null if it has or does not in time. */
  private @Nullable Runnable awaitHandler() {
    var kept = new Vigil(vigils, startedAt, context().getTimeout(), exchange.recording());
    synchronized (this) {
      if (state != State.OPEN) {
        return null;
      }
      vigil = kept;
    }
    kept.keep();
    synchronized (this) {
      vigil = null;
      return kept.end();
    }
  }

  private synchronized boolean handOver(Runnable end) {
    if (vigil != null) {
      vigil.endWith(end);
    }
    return vigil != null;
  }

  private void finishAndComplete(AsyncContext real) {
    try {
      exchange.finish();
    } finally {
      unlessClientHungUp(real::complete);
    }
  }

  /** After a hang-up the container may already be ending the request, which is no fault here. */
  private void unlessClientHungUp(Runnable containerCall) {
    try {
      containerCall.run();
    } catch (IllegalStateException e) {
      if (!exchange.recording().hasClientHungUp()) {
        throw e;
      }
    }
  }

  private void callbackFailed(Throwable failure, Runnable tellItsListener) {
    exchange.fail(Loss.EXCEPTION);
    try {
      tellItsListener.run();
    } finally {
      if (isOpen()) {
        context().tell(AsyncListener::onError, context(), failure);
      }
      if (isOpen()) {
        log.error("A non-blocking listener failed", failure);
        exchange.sendServerError();
        complete(context().real());
      }
    }
  }
}
