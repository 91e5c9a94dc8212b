package dev.semel.micrometer;

import dev.semel.Decision;
import dev.semel.internal.micrometer.Metrics;
import dev.semel.internal.micrometer.RunTracing;
import dev.semel.internal.micrometer.Spans;
import dev.semel.internal.run.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives any Micrometer registry the metrics and spans that the starter has. Pass it as the {@code
 * listener} of a builder. The application brings {@code micrometer-core}.
 */
public final class MicrometerListener extends Metrics implements Tracing.Source {
  private final Spans spans = new Spans();

  /** Reports metrics to Micrometer's global registry, for the setting {@code listener} to name. */
  public MicrometerListener() {
    this(io.micrometer.core.instrument.Metrics.globalRegistry);
  }

  /** Reports metrics. */
  public MicrometerListener(MeterRegistry meters) {
    this(meters, ObservationRegistry.NOOP);
  }

  /** Also writes each decision on the request's observation, and makes one for each step. */
  public MicrometerListener(MeterRegistry meters, ObservationRegistry observations) {
    super(Duration.ofMinutes(1));
    spans.use(observations);
    bindTo(meters);
  }

  @Override
  public void decided(Decision decision, String route, @Nullable String reference) {
    super.decided(decision, route, reference);
    spans.decided(decision, route, reference);
  }

  /** For Semel's own use. */
  @Override
  public Tracing tracing() {
    return new RunTracing(spans);
  }
}
