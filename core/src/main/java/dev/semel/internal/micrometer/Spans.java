package dev.semel.internal.micrometer;

import dev.semel.Decision;
import dev.semel.Listener;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationView;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import org.jspecify.annotations.Nullable;

/**
 * Writes Semel's decision on the span of the request or message that it was made for. The values
 * count as high in cardinality, which keeps them out of the application's own meters.
 */
public class Spans implements Listener {
  static final String ROUTE = "semel.route";
  static final String REFERENCE = "semel.reference";
  private static final String OUTCOME = "semel.outcome";

  private static final boolean HAS_TRACER =
      Spans.class.getClassLoader().getResource("io/micrometer/tracing/Tracer.class") != null;

  private volatile ObservationRegistry registry = ObservationRegistry.NOOP;

  public void use(ObservationRegistry observations) {
    registry = observations;
  }

  ObservationRegistry registry() {
    return registry;
  }

  /** An operation that a guarded handler calls leaves the request's own decision standing. */
  @Override
  public void decided(Decision decision, String route, @Nullable String reference) {
    Observation.Context received = received(registry.getCurrentObservation());
    if (received == null) {
      return;
    }
    KeyValue earlier = received.getHighCardinalityKeyValue(REFERENCE);
    if (earlier == null || earlier.getValue().equals(reference)) {
      mark(received, decision, route, reference);
    }
  }

  /** For an event loop, whose thread does not say which request it is working for. */
  public static void mark(
      Observation.@Nullable Context request,
      Decision decision,
      String route,
      @Nullable String reference) {
    if (request != null) {
      request.addHighCardinalityKeyValue(KeyValue.of(OUTCOME, decision.code()));
      request.addHighCardinalityKeyValue(KeyValue.of(ROUTE, route));
      if (reference != null) {
        request.addHighCardinalityKeyValue(KeyValue.of(REFERENCE, reference));
      }
    }
  }

  /** The id of the trace that an observation belongs to. Null without a tracer. */
  public @Nullable String traceId(Observation.@Nullable ContextView observed) {
    return HAS_TRACER && observed != null ? Traced.id(observed) : null;
  }

  /** Other spans, such as Spring Security's, stand between the request's and its filters. */
  private static Observation.@Nullable Context received(@Nullable ObservationView current) {
    for (ObservationView each = current;
        each != null;
        each = each.getContextView().getParentObservation()) {
      if (each.getContextView() instanceof ReceiverContext<?> received) {
        return received;
      }
    }
    return null;
  }

  /** Apart, so that it is loaded only if Micrometer Tracing is there. */
  private static final class Traced {
    static @Nullable String id(Observation.ContextView observed) {
      TracingContext tracing = observed.get(TracingContext.class);
      Span span = tracing == null ? null : tracing.getSpan();
      return span == null || span.context().traceId().isEmpty() ? null : span.context().traceId();
    }

    private Traced() {}
  }
}
