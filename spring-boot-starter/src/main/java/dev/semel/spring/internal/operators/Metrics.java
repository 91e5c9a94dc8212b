package dev.semel.spring.internal.operators;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.spring.internal.methods.RetryCounts;
import dev.semel.store.StoreException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Semel's meters. Their tags are configured patterns and fixed words, and never a client's text.
 */
final class Metrics implements Listener, MeterBinder, RetryCounts {
  /**
   * The application's registry is bound later, so that making Semel's beans does not make it early.
   */
  private final CompositeMeterRegistry registries = new CompositeMeterRegistry();

  private final Map<List<Object>, Counter> requests = new ConcurrentHashMap<>();
  private final Map<String, io.micrometer.core.instrument.Timer> calls = new ConcurrentHashMap<>();
  private final Map<String, List<LongSupplier>> counted = new ConcurrentHashMap<>();
  private final LongAdder running = new LongAdder();
  private final Counter failedCompletions = registries.counter("semel.completions.failed");

  Metrics() {
    Gauge.builder("semel.attempts.running", running, LongAdder::sum).register(registries);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    registries.add(registry);
  }

  @Override
  public void decided(Decision decision, String route, @Nullable String reference) {
    requests
        .computeIfAbsent(
            List.of(decision, route),
            unused ->
                registries.counter("semel.requests", "outcome", decision.code(), "route", route))
        .increment();
    if (decision == Decision.RUN) {
      running.increment();
    }
  }

  @Override
  public void runEnded(String route, String reference) {
    running.decrement();
  }

  @Override
  public void storeAnswered(String operation, Duration took) {
    calls
        .computeIfAbsent(
            operation, unused -> registries.timer("semel.store.calls", "operation", operation))
        .record(took);
  }

  @Override
  public void storeFailed(String operation, StoreException failure) {
    registries.counter("semel.store.failures", "operation", operation).increment();
    if (operation.equals("complete")) {
      failedCompletions.increment();
    }
  }

  @Override
  public void add(String method, LongSupplier tries, LongSupplier conflicts) {
    count("semel.retry.tries", method, tries);
    count("semel.retry.conflicts", method, conflicts);
  }

  /** A meter holds its source weakly, and overloads of a method share one. */
  private void count(String name, String method, LongSupplier source) {
    List<LongSupplier> sources =
        counted.computeIfAbsent(name + method, unused -> new CopyOnWriteArrayList<>());
    sources.add(source);
    FunctionCounter.builder(
            name, sources, all -> all.stream().mapToLong(LongSupplier::getAsLong).sum())
        .tag("method", method)
        .register(registries);
  }
}
