package dev.semel.internal.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

  private List<Double> gauges() {
    return Stream.of("semel.records.unsettled", "semel.records.unsettled.age")
        .map(name -> registry.get(name).gauge())
        .map(Gauge::value)
        .toList();
  }

  @Test
  void gaugesShowTheLastCount() {
    var metrics = new Metrics(Duration.ofHours(1));
    metrics.bindTo(registry);
    assertThat(gauges()).containsOnly(Double.NaN);

    metrics.unsettledCounted(30, Duration.ofMillis(90_500));

    assertThat(gauges()).containsExactly(30.0, 90.5);
  }

  @Test
  void zeroDoesNotOutliveTheCounting() {
    var metrics = new Metrics(Duration.ofNanos(-1));
    metrics.bindTo(registry);

    metrics.unsettledCounted(0, Duration.ZERO);

    assertThat(gauges()).containsExactly(Double.NaN, Double.NaN);
  }
}
