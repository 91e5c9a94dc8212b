package dev.semel.internal.micrometer;

import dev.semel.Steps;
import dev.semel.internal.run.Tracing;
import io.micrometer.observation.Observation;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Gives the engine the trace that a run begins in, and a span for each step. */
public record RunTracing(Spans spans) implements Tracing {
  public static final String STEP = "semel.step";

  /** A tracer that is no part of Micrometer, such as an agent, may have left its id in the MDC. */
  @Override
  public @Nullable String traceId() {
    Observation current = spans.registry().getCurrentObservation();
    String observed = current == null ? null : spans.traceId(current.getContextView());
    return observed != null ? observed : FROM_MDC.traceId();
  }

  @Override
  public Span step(String route, String reference, String step, String kind) {
    Observation observation =
        Observation.createNotStarted(STEP, spans.registry())
            .contextualName("step " + step)
            .highCardinalityKeyValue(Spans.ROUTE, route)
            .highCardinalityKeyValue(Spans.REFERENCE, reference)
            .highCardinalityKeyValue(STEP + ".name", step)
            .lowCardinalityKeyValue(STEP + ".kind", kind)
            .start();
    return new StepSpan(observation, observation.openScope());
  }

  public static String code(Steps.Ending ending) {
    return ending.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private record StepSpan(Observation observation, Observation.Scope scope) implements Span {
    @Override
    public void leaveThread() {
      scope.close();
    }

    @Override
    public void end(Steps.Ending ending, @Nullable Throwable failure) {
      if (failure != null) {
        observation.error(failure);
      }
      observation.lowCardinalityKeyValue(STEP + ".ending", code(ending)).stop();
    }
  }
}
