package dev.semel.servlet.internal.async;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.record.Loss;
import dev.semel.servlet.internal.request.Callbacks;
import dev.semel.servlet.internal.request.KeptBody;
import dev.semel.servlet.internal.response.Recording;
import dev.semel.servlet.internal.response.ResponseExit;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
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
public final class AsyncCycle implements AsyncListener, Recording.Listener {
  private static final Logger log = LoggerFactory.getLogger(AsyncCycle.class);

  private enum State {
    /** No async processing has begun in the current dispatch. */
    SYNC,
    OPEN,
    COMPLETING,
    DISPATCHING
  }

  private final HttpServletRequest original;
  private final ResponseExit exit;
  private final Recording recording;
  private final KeptBody content;
  private final HangUpWait.Limit waitLimit;
  private final ContainerThreads threads = new ContainerThreads();
  private final Callbacks callbacks =
      new Callbacks(task -> start(context().real(), task), this::callbackFailed);
  private volatile @Nullable GuardedAsyncContext context;
  private volatile long startedAt;
  private volatile boolean failed;
  private final AtomicBoolean completed = new AtomicBoolean();

  /**
   * Undertow ends a request from within the write that fails, where no thread can wait for the
   * handler. It does not recycle the request, so the handler goes on alone, and its end completes
   * the cycle.
   */
  private volatile boolean orphaned;

  private State state = State.SYNC;
  private boolean inDispatch = true;
  private volatile boolean inFirstDispatch = true;
  private volatile boolean dispatched;
  private @Nullable HangUpWait hangUpWait;

  /** It is made within the first dispatch, and closes the content when the request is over. */
  public AsyncCycle(
      HttpServletRequest original,
      ResponseExit exit,
      KeptBody content,
      HangUpWait.Limit waitLimit) {
    this.original = original;
    this.exit = exit;
    this.content = content;
    this.waitLimit = waitLimit;
    recording = exit.recording();
    callbacks.pause();
  }

  public boolean hasStarted() {
    return context != null;
  }

  public AsyncContext asyncContext() {
    return context();
  }

  private GuardedAsyncContext context() {
    return requireNonNull(context);
  }

  public Callbacks callbacks() {
    return callbacks;
  }

  private synchronized boolean isOpen() {
    return state == State.OPEN;
  }

  /** Takes up the container's context, and returns the one for the handler. */
  public AsyncContext started(AsyncContext real, boolean hasOriginals) {
    GuardedAsyncContext previous = context;
    var next = new GuardedAsyncContext(this, real, hasOriginals);
    real.addListener(this);
    recording.listen(this);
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
  public synchronized boolean enterDispatch() {
    if (inDispatch) {
      return false;
    }
    inDispatch = true;
    state = State.SYNC;
    callbacks.pause();
    return true;
  }

  /** The filter chain has returned, or else has thrown. */
  public void leaveDispatch(boolean returned) {
    if (!returned) {
      exit.fail(isOpen() ? Loss.CUT_OFF : Loss.EXCEPTION);
    }
    inFirstDispatch = false;
    State left;
    synchronized (this) {
      inDispatch = false;
      left = state;
    }
    if (orphaned && left != State.OPEN) {
      finish();
      completeCycle(null);
    } else if (left == State.SYNC) {
      finish();
    } else if (left == State.COMPLETING) {
      finishAndComplete(context().real());
    } else if (left == State.OPEN) {
      callbacks.resume();
    }
  }

  /** The handler's {@code complete()}. As in a container, it waits for a dispatch to return. */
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

  /** In the first dispatch the handler may yet throw, so the record waits for its return. */
  @Override
  public void responseEnded() {
    if (inFirstDispatch) {
      return;
    }
    State now;
    synchronized (this) {
      now = state;
    }
    if (now == State.SYNC) {
      finish();
    } else if (now != State.COMPLETING) {
      endOnContainerThread(context().real(), this::finish);
    }
  }

  void start(AsyncContext real, Runnable task) {
    threads.start(real, task);
  }

  private void endOnContainerThread(AsyncContext real, Runnable end) {
    if (exit.isOver()) {
      end.run();
    } else {
      threads.runOnOne(real, end);
    }
  }

  void dispatch(Runnable realDispatch) {
    callbacks.clear();
    dispatched = true;
    recording.copyToContainer();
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

  /**
   * If the container has left the handler alone, its listeners now get the error kept from them.
   */
  @Override
  public void handlerWasStopped() {
    if (orphaned && isOpen() && !exit.isOver()) {
      exit.fail(Loss.CUT_OFF);
      context()
          .tell(
              AsyncListener::onError,
              context(),
              new IOException("The client has closed the connection"));
      completeCycle(null);
    }
  }

  void taskFailed() {
    exit.fail(Loss.EXCEPTION);
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    if (handlerCompletedInTime()) {
      return;
    }
    exit.fail(Loss.CUT_OFF);
    context().tell(AsyncListener::onTimeout, context(), null);
  }

  @Override
  public void onError(AsyncEvent event) {
    failed = true;
    if (recording.isBeingWrittenByThisThread() && !exit.isOver()) {
      orphaned = true;
      recording.clientHungUp(new IOException(event.getThrowable()));
      return;
    }
    if (event.getThrowable() instanceof IOException hangUp && !exit.isOver()) {
      recording.clientHungUp(hangUp);
    }
    if (recording.hasClientHungUp() && !exit.isOver()) {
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
      exit.fail(isOpen() ? Loss.CUT_OFF : Loss.EXCEPTION);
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
    if (recording.hasClientHungUp() && !exit.isOver()) {
      // The container has ended the request, so the handler's complete or dispatch is not passed
      // on.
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
    settleAfterContainer(last);
    try {
      context().tell(AsyncListener::onComplete, context(), cause);
    } finally {
      content.close();
    }
  }

  /**
   * The container has ended the request before the filter did: after a hang-up, or a dispatch that
   * did not pass through the filter. That dispatch may have thrown, or never have run.
   */
  private void settleAfterContainer(State last) {
    if (exit.isOver()) {
      recording.discard();
    } else if (last == State.OPEN) {
      exit.failUnsent(Loss.CUT_OFF);
    } else if (last == State.COMPLETING || dispatchHasAnswered()) {
      exit.finishUnsent(dispatched);
    } else {
      exit.failUnsent(Loss.EXCEPTION);
    }
  }

  private boolean dispatchHasAnswered() {
    return (recording.hasClientHungUp() && recording.isStreamingToClient())
        || (!failed
            && original.getAttribute(RequestDispatcher.ERROR_EXCEPTION) == null
            && exit.response().isTouched());
  }

  private void finish() {
    exit.finish(dispatched);
  }

  /** The next cycle is taken up in {@link #started}, which the handler's call is about to reach. */
  @Override
  public void onStartAsync(AsyncEvent event) {}

  /**
   * Waits for the handler to complete or dispatch, and returns that call for this thread to make.
   * Null if it has done so already, or does not in time.
   */
  private @Nullable Runnable awaitHandler() {
    var wait = new HangUpWait(waitLimit, startedAt, context().getTimeout(), recording);
    synchronized (this) {
      if (state != State.OPEN) {
        return null;
      }
      hangUpWait = wait;
    }
    wait.await();
    synchronized (this) {
      hangUpWait = null;
      return wait.end();
    }
  }

  private synchronized boolean handOver(Runnable end) {
    if (hangUpWait != null) {
      hangUpWait.endWith(end);
    }
    return hangUpWait != null;
  }

  private void finishAndComplete(AsyncContext real) {
    try {
      finish();
    } finally {
      unlessClientHungUp(real::complete);
    }
  }

  /** After a hang-up the container may already be ending the request, which is no fault here. */
  private void unlessClientHungUp(Runnable containerCall) {
    try {
      containerCall.run();
    } catch (IllegalStateException e) {
      if (!recording.hasClientHungUp()) {
        throw e;
      }
    }
  }

  private void callbackFailed(Throwable failure, Runnable tellItsListener) {
    exit.fail(Loss.EXCEPTION);
    try {
      tellItsListener.run();
    } finally {
      if (isOpen()) {
        context().tell(AsyncListener::onError, context(), failure);
      }
      if (isOpen()) {
        log.error("A non-blocking listener failed", failure);
        if (!exit.response().isCommitted()) {
          exit.response().endWithError(HttpServletResponse.SC_INTERNAL_SERVER_ERROR, null);
        }
        complete(context().real());
      }
    }
  }
}
