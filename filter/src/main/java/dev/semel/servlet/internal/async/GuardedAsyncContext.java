package dev.semel.servlet.internal.async;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The handler's async context. Its ends and its listeners go through the {@link AsyncCycle}. */
final class GuardedAsyncContext implements AsyncContext {
  private record Registration(
      AsyncListener listener,
      @Nullable ServletRequest request,
      @Nullable ServletResponse response) {}

  /** One of the methods of a listener. */
  interface Notice {
    void give(AsyncListener listener, AsyncEvent event) throws IOException;
  }

  private static final Logger log = LoggerFactory.getLogger(GuardedAsyncContext.class);

  private final List<Registration> listeners = new CopyOnWriteArrayList<>();
  private final AsyncCycle cycle;
  private final AsyncContext real;
  private final boolean original;
  private volatile long timeout;

  GuardedAsyncContext(AsyncCycle cycle, AsyncContext real, boolean original) {
    this.cycle = cycle;
    this.real = real;
    this.original = original;
    timeout = real.getTimeout();
  }

  AsyncContext real() {
    return real;
  }

  /** Tells this context's listeners of an event in {@code context}, which may be its successor. */
  void tell(Notice notice, AsyncContext context, @Nullable Throwable cause) {
    for (Registration added : listeners) {
      try {
        notice.give(
            added.listener(), new AsyncEvent(context, added.request(), added.response(), cause));
      } catch (IOException | RuntimeException e) {
        log.warn("An async listener failed", e);
      }
    }
  }

  @Override
  public void complete() {
    cycle.complete(real);
  }

  @Override
  public void dispatch() {
    cycle.dispatch(real::dispatch);
  }

  @Override
  public void dispatch(String path) {
    cycle.dispatch(() -> real.dispatch(path));
  }

  @Override
  public void dispatch(ServletContext context, String path) {
    cycle.dispatch(() -> real.dispatch(context, path));
  }

  @Override
  public void start(Runnable task) {
    cycle.start(
        real,
        () -> {
          try {
            task.run();
          } catch (RuntimeException | Error e) {
            cycle.taskFailed();
            throw e;
          }
        });
  }

  @Override
  public void addListener(AsyncListener listener) {
    listeners.add(new Registration(listener, null, null));
  }

  @Override
  public void addListener(
      AsyncListener listener, ServletRequest request, ServletResponse response) {
    listeners.add(new Registration(listener, request, response));
  }

  @Override
  public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
    return real.createListener(type);
  }

  @Override
  public ServletRequest getRequest() {
    return real.getRequest();
  }

  @Override
  public ServletResponse getResponse() {
    return real.getResponse();
  }

  @Override
  public boolean hasOriginalRequestAndResponse() {
    return original;
  }

  @Override
  public void setTimeout(long millis) {
    real.setTimeout(millis);
    timeout = millis;
  }

  @Override
  public long getTimeout() {
    return timeout;
  }
}
