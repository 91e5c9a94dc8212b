package dev.semel.internal.run;

import dev.semel.Steps;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The application's tracing, as far as the engine needs it. */
public interface Tracing {
  /** Knows only the MDC, where Micrometer and OpenTelemetry put the trace id. */
  Tracing FROM_MDC =
      () -> {
        String micrometer = MDC.get("traceId");
        return micrometer != null ? micrometer : MDC.get("trace_id");
      };

  /** A listener that brings the tracing with it. */
  interface Source {
    Tracing tracing();
  }

  /** The trace that this thread is in. */
  @Nullable String traceId();

  /**
   * Opens the span of a step, and makes it this thread's current one.
   *
   * @param kind {@code in-transaction}, {@code idempotent} or {@code at-most-once}
   */
  default Span step(String route, String reference, String step, String kind) {
    return (ending, failure) -> {};
  }

  /** A step's span. */
  interface Span {
    /** Called on the thread that opened it, before that turns to other work. */
    default void leaveThread() {}

    /** Called last, on any thread. */
    void end(Steps.Ending ending, @Nullable Throwable failure);
  }
}
