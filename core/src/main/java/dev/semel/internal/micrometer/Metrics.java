package dev.semel.internal.micrometer;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.RecordStatus;
import dev.semel.Steps;
import dev.semel.store.LostRecords;
import dev.semel.store.StoreException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Semel's meters. Their tags are configured patterns and fixed words, and never a client's text.
 */
public class Metrics implements Listener, MeterBinder {
  /**
   * The application's registry is bound later, so that making Semel's beans does not make it early.
   */
  private final CompositeMeterRegistry registries = new CompositeMeterRegistry();

  private final Map<List<Object>, Counter> requests = new ConcurrentHashMap<>();
  private final Map<String, Timer> calls = new ConcurrentHashMap<>();
  private final Map<List<Object>, Timer> steps = new ConcurrentHashMap<>();
  private final Map<String, List<LongSupplier>> counted = new ConcurrentHashMap<>();
  private final LongAdder running = new LongAdder();
  private final Counter failedCompletions = registries.counter("semel.completions.failed");

  private final Counter losses = registries.counter("semel.store.losses");
  private final long countLifeNanos;
  private volatile @Nullable Count lastCount;

  private record Count(long runs, Duration oldestAge, long madeAt) {}

  /**
   * @param countLife how long a count of the unsettled runs is shown if no other follows it
   */
  public Metrics(Duration countLife) {
    countLifeNanos = countLife.toNanos();
    Gauge.builder("semel.attempts.running", running, LongAdder::sum).register(registries);
    Gauge.builder("semel.records.unsettled", () -> fromLastCount(Count::runs))
        .description("Runs of all nodes whose outcome is unknown, or NaN if they cannot be counted")
        .register(registries);
    TimeGauge.builder(
            "semel.records.unsettled.age",
            () -> fromLastCount(count -> count.oldestAge().toMillis()),
            TimeUnit.MILLISECONDS)
        .description("Since the oldest unsettled run began, or NaN if they cannot be counted")
        .register(registries);
  }

  /** A zero would say that all is well, when nobody knows. */
  private double fromLastCount(ToLongFunction<Count> part) {
    Count count = lastCount;
    return count == null || System.nanoTime() - count.madeAt() > countLifeNanos
        ? Double.NaN
        : (double) part.applyAsLong(count);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    registries.add(registry);
  }

  /** The gauges outlast a sweep that fails, and the pause after counting a long list. */
  public static Duration countLifeFor(Duration sweepInterval) {
    return sweepInterval.multipliedBy(2).plusSeconds(20);
  }

  /** Micrometer would time each step's span too, which {@code semel.steps} does already. */
  public static MeterFilter withoutStepSpans() {
    return MeterFilter.deny(
        meter ->
            meter.getName().equals(RunTracing.STEP)
                || meter.getName().equals(RunTracing.STEP + ".active"));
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
  public void recordsLost(LostRecords span) {
    losses.increment();
  }

  @Override
  public void runUnsettled(RecordStatus run) {
    registries.counter("semel.runs.unsettled", "route", run.route().orElse("unknown")).increment();
  }

  @Override
  public void unsettledCounted(long count, Duration oldestAge) {
    lastCount = new Count(count, oldestAge, System.nanoTime());
  }

  @Override
  public void runResumed(String route, String reference, boolean inBackground) {
    registries
        .counter("semel.runs.resumed", "route", route, "by", inBackground ? "node" : "caller")
        .increment();
  }

  /** A step's name may hold data, such as a row's id, so it is no tag. */
  @Override
  public void stepEnded(
      String route, String reference, String step, Steps.Ending ending, Duration took) {
    steps
        .computeIfAbsent(
            List.of(ending, route),
            unused ->
                registries.timer("semel.steps", "route", route, "ending", RunTracing.code(ending)))
        .record(took);
  }

  /** Counts the tries of a method that is repeated on a conflict. */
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
