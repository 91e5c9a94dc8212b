package dev.semel.internal.steps;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.StepFinding;
import dev.semel.Steps;
import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.Tracing;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way of one step: skip it, look into it, or run it and store its result. It goes by stages, so
 * that it serves a thread and an event loop alike. A stage fails with what the work threw, as the
 * cause of a {@link CompletionException}.
 */
public final class StepFlow {
  private static final Logger log = LoggerFactory.getLogger(StepFlow.class);

  private final Journal journal;
  private final StepResults results;
  private final Scheduler scheduler;
  private final Step step;
  private volatile Steps.Ending ending = Steps.Ending.FAILED;

  /** A step's work, or its check. It is given the step's key. */
  public interface Task<T extends @Nullable Object>
      extends Function<String, CompletableFuture<T>> {}

  StepFlow(Mappers mappers, Journal journal, Scheduler scheduler, Step step) {
    this.journal = journal;
    this.scheduler = scheduler;
    this.step = step;
    results = new StepResults(mappers, journal);
  }

  /** Takes an {@code idempotent} or {@code atMostOnce} step. */
  public CompletableFuture<@Nullable Object> call(
      Tracing tracing, Task<@Nullable Object> work, @Nullable Task<StepFinding<?>> check) {
    return take(
        tracing,
        () -> step.kind() == Step.Kind.AT_MOST_ONCE ? once(work, check != null) : repeatable(work),
        check);
  }

  /** Takes an {@code inTransaction} step, which blocks. */
  CompletableFuture<@Nullable Object> transact(Tracing tracing, Steps.Work<Connection, ?, ?> work) {
    return take(
        tracing,
        () ->
            stageOf(
                () -> {
                  var result = new AtomicReference<@Nullable Object>();
                  journal.inTransaction(
                      step.name(),
                      connection -> {
                        result.set(work.run(connection));
                        return results.encode(step, result.get());
                      });
                  ending = Steps.Ending.RAN;
                  return result.get();
                }),
        null);
  }

  /** Runs blocking work at once. */
  static <T extends @Nullable Object> CompletableFuture<T> stageOf(Callable<T> work) {
    try {
      return completedFuture(work.call());
    } catch (Exception | Error e) {
      return failed(e);
    }
  }

  private CompletableFuture<@Nullable Object> take(
      Tracing tracing,
      Supplier<CompletableFuture<@Nullable Object>> run,
      @Nullable Task<StepFinding<?>> check) {
    long start = System.nanoTime();
    StepEntry logged = journal.enter(step.name());
    Tracing.Span span =
        tracing.step(journal.route(), journal.reference(), step.name(), step.kind().word());
    CompletableFuture<@Nullable Object> taken;
    try {
      taken =
          Stages.start(() -> journal.goOn(scheduler, step.name()))
              .thenCompose(any -> actOn(logged, run, check));
    } finally {
      span.leaveThread();
    }
    return taken.whenComplete(
        (result, failure) -> {
          Throwable thrown = failure == null ? null : Stages.cause(failure);
          if (thrown != null && (logged == null || logged.state() == StepEntry.State.BEGUN)) {
            journal.threw(step.name(), StoredException.of(thrown).encode());
          }
          span.end(ending, thrown);
          journal.leave(step.name(), ending, Duration.ofNanos(System.nanoTime() - start));
        });
  }

  private CompletableFuture<@Nullable Object> actOn(
      @Nullable StepEntry logged,
      Supplier<CompletableFuture<@Nullable Object>> run,
      @Nullable Task<StepFinding<?>> check) {
    if (logged == null) {
      return run.get();
    }
    if (logged.state() == StepEntry.State.GIVEN_UP) {
      return failed(results.exceptionOf(step, logged));
    }
    return logged.isDone() ? skip(logged) : lookInto(run, check);
  }

  private CompletableFuture<@Nullable Object> skip(StepEntry done) {
    Object result = results.decode(step, done);
    ending = Steps.Ending.SKIPPED;
    return completedFuture(result);
  }

  private CompletableFuture<@Nullable Object> repeatable(Task<@Nullable Object> work) {
    return work.apply(journal.keyOf(step.name()))
        .thenCompose(result -> store(result, results.encode(step, result), Steps.Ending.RAN));
  }

  private CompletableFuture<@Nullable Object> once(Task<@Nullable Object> work, boolean checked) {
    return journal
        .begun(scheduler, step.name())
        .thenCompose(
            marked ->
                Stages.start(() -> work.apply(journal.keyOf(step.name())))
                    .exceptionallyCompose(thrown -> threw(Stages.cause(thrown), checked)))
        .thenCompose(result -> storeOrDoubt(result, Steps.Ending.RAN, checked));
  }

  private CompletableFuture<@Nullable Object> threw(Throwable thrown, boolean checked) {
    if (!(thrown instanceof MisuseException)
        && step.harmless().stream().anyMatch(type -> type.isInstance(thrown))) {
      return journal.notDone(scheduler, step.name()).thenCompose(marked -> failed(thrown));
    }
    if (journal.policy().endsRun(thrown)) {
      journal.failedForGood(step.name());
    } else {
      var unused = doubt(checked);
    }
    return failed(thrown);
  }

  /** The step began in an earlier try, and has no result. */
  private CompletableFuture<@Nullable Object> lookInto(
      Supplier<CompletableFuture<@Nullable Object>> run, @Nullable Task<StepFinding<?>> check) {
    if (check == null) {
      throw doubt(false);
    }
    return Stages.start(() -> check.apply(journal.keyOf(step.name())))
        .<StepFinding<?>>thenApply(Objects::requireNonNull)
        .exceptionally(this::checkFailed)
        .thenCompose(
            found -> {
              if (!found.isKnown()) {
                throw doubt(true);
              }
              return found.isDone()
                  ? storeOrDoubt(found.result(), Steps.Ending.SKIPPED, true)
                  : run.get();
            });
  }

  private StepFinding<?> checkFailed(Throwable thrown) {
    log.warn(
        "The check of the step {} failed: reference {}",
        LogText.quoted(step.name()),
        journal.reference(),
        Stages.cause(thrown));
    return StepFinding.unknown();
  }

  /** The work is done, so a result that cannot be stored must not let it run again. */
  private CompletableFuture<@Nullable Object> storeOrDoubt(
      @Nullable Object result, Steps.Ending how, boolean checked) {
    byte[] stored;
    try {
      stored = results.encode(step, result);
    } catch (RuntimeException e) {
      var unused = doubt(checked);
      throw e;
    }
    return store(result, stored, how);
  }

  private CompletableFuture<@Nullable Object> store(
      @Nullable Object result, byte[] stored, Steps.Ending how) {
    return journal
        .done(scheduler, step.name(), stored)
        .thenApply(
            confirmed -> {
              ending = how;
              return result;
            });
  }

  private Interruption.Stop doubt(boolean checked) {
    ending = Steps.Ending.IN_DOUBT;
    return journal.doubt(step.name(), checked);
  }

  /** The wrapping keeps apart a {@link CompletionException} that the work itself has thrown. */
  private static <T extends @Nullable Object> CompletableFuture<T> failed(Throwable thrown) {
    return failedFuture(new CompletionException(thrown));
  }
}
