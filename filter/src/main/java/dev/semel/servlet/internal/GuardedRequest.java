package dev.semel.servlet.internal;

import dev.semel.servlet.internal.request.BufferedRequest;
import dev.semel.servlet.internal.request.Callbacks;
import dev.semel.servlet.internal.request.KeptBody;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The request that the handler sees: its body is kept, and going async keeps the recording. */
final class GuardedRequest extends BufferedRequest {
  private final AsyncCycle async;
  private final Supplier<RecordingResponse> response;

  GuardedRequest(
      HttpServletRequest request,
      KeptBody content,
      AsyncCycle async,
      Supplier<RecordingResponse> response) {
    super(request, content);
    this.async = async;
    this.response = response;
  }

  /** The container would hand out its own request and response, which go round the filter. */
  @Override
  public AsyncContext startAsync() {
    return async.started(super.startAsync(this, response.get()), true);
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse given) {
    return async.started(
        super.startAsync(request, given), request == this && given == response.get());
  }

  @Override
  public @Nullable AsyncContext getAsyncContext() {
    AsyncContext real = super.getAsyncContext();
    return real != null && async.hasStarted() ? async.context() : real;
  }

  @Override
  public @Nullable Object getAttribute(String name) {
    response.get().beforeGetAttribute(name);
    return super.getAttribute(name);
  }

  @Override
  public Callbacks callbacks() {
    return isAsyncStarted() ? async.callbacks() : super.callbacks();
  }
}
