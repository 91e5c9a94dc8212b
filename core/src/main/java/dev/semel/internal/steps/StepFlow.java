package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.StepFinding;
import dev.semel.Steps;
import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.ResultCodec;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.StepEntry.State;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.Tracing;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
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
  private final Scheduler scheduler;
  private final Step step;
  private volatile Steps.Ending ending = Steps.Ending.FAILED;

  /** Whether it is known that no call of this step, in any try, has taken effect. */
  private volatile boolean didNothing;

  /** A step's work, or its check. It is given the step's key. */
  public interface Task<T extends @Nullable Object>
      extends Function<String, CompletableFuture<T>> {}

  /** Runs the step, given whether the log shows that it has started before. */
  private interface Start {
    CompletableFuture<@Nullable Object> run(boolean again);
  }

  StepFlow(Journal journal, Scheduler scheduler, Step step) {
    this.journal = journal;
    this.scheduler = scheduler;
    this.step = step.named(journal.retrace.nameOf(step.name()));
  }

  /** Takes an {@code idempotent} or {@code atMostOnce} step. */
  CompletableFuture<@Nullable Object> call(
      Tracing tracing, Task<@Nullable Object> work, @Nullable Task<StepFinding<?>> check) {
    return take(
        tracing,
        again ->
            step.kind() == Step.Kind.AT_MOST_ONCE
                ? once(work, check != null)
                : repeatable(work, again),
        check);
  }

  /** Takes an {@code inTransaction} step, which blocks. */
  CompletableFuture<@Nullable Object> transact(Tracing tracing, Steps.Work<Connection, ?, ?> work) {
    return take(tracing, again -> stageOf(() -> inTransaction(work)), null);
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
      Tracing tracing, Start start, @Nullable Task<StepFinding<?>> check) {
    long since = System.nanoTime();
    StepEntry logged;
    try {
      logged = journal.enter(step);
    } catch (Exception e) {
      return failed(e);
    }
    Tracing.Span span =
        tracing.step(journal.route(), journal.reference(), step.name(), step.kind().word());
    CompletableFuture<@Nullable Object> taken;
    try {
      taken =
          Stages.start(() -> journal.beforeStep(scheduler, step.name()))
              .thenCompose(any -> actOn(logged, start, check));
    } finally {
      span.leaveThread();
    }
    return taken.whenComplete(
        (result, failure) -> {
          Throwable thrown = failure == null ? null : Stages.cause(failure);
          boolean wasOpen =
              logged == null || logged.state() == State.BEGUN || logged.state() == State.STARTED;
          if (thrown != null && wasOpen && !(thrown instanceof Interruption.Stop)) {
            journal.threw(step.name(), thrown, didNothing);
          }
          span.end(ending, thrown);
          journal.leave(step.name(), ending, Duration.ofNanos(System.nanoTime() - since));
        });
  }

  private CompletableFuture<@Nullable Object> actOn(
      @Nullable StepEntry logged, Start start, @Nullable Task<StepFinding<?>> check) {
    if (logged == null) {
      didNothing = true;
      journal.results.requireStorable(step);
      return start.run(false);
    }
    return switch (logged.state()) {
      case DONE, RESOLVED -> skip(logged);
      case GIVEN_UP, REFUSED -> failed(exceptionOf(logged));
      case STARTED ->
          step.kind() == Step.Kind.IDEMPOTENT && !journal.isOutdated(step, logged)
              ? start.run(true)
              : outdated();
      default -> lookInto(start, check);
    };
  }

  private @Nullable Object inTransaction(Steps.Work<Connection, ?, ?> work) throws Exception {
    var copy = new AtomicReference<@Nullable Object>();
    journal.inTransaction(
        step.name(),
        connection -> {
          ResultCodec.Kept<Object> kept = journal.results.keep(step, work.run(connection));
          journal.stops.cutOffIfAsked(step.name(), CallInterceptor.Point.DURING);
          copy.set(kept.copy());
          return kept.stored();
        });
    ending = Steps.Ending.RAN;
    return copy.get();
  }

  private CompletableFuture<@Nullable Object> repeatable(
      Task<@Nullable Object> work, boolean again) {
    return (again ? completedFuture(true) : journal.started(scheduler, step.name()))
        .thenCompose(marked -> perform(work, thrown -> threw(thrown, !again)))
        .thenCompose(result -> store(keepOrStop(result), Steps.Ending.RAN));
  }

  /** The call has worked, so code that catches this must not go on as if it had failed. */
  private ResultCodec.Kept<Object> keepOrStop(@Nullable Object result) {
    try {
      return journal.results.keep(step, result);
    } catch (MisuseException e) {
      var unused = journal.entries.stop(Decision.INTERRUPTED, null);
      throw e;
    }
  }

  private CompletableFuture<@Nullable Object> once(Task<@Nullable Object> work, boolean checked) {
    return journal
        .entries
        .mark(scheduler, StepEntry.mark(step.name(), State.BEGUN))
        .thenCompose(
            marked ->
                perform(
                    work,
                    thrown -> {
                      CompletableFuture<?> noted = threw(thrown, true);
                      if (!didNothing) {
                        var unused = doubt(checked);
                      }
                      return noted;
                    }))
        .thenCompose(result -> storeOrDoubt(result, Steps.Ending.RAN, checked));
  }

  private CompletableFuture<@Nullable Object> perform(
      Task<@Nullable Object> work, Function<Throwable, CompletableFuture<?>> onFailure) {
    didNothing = false;
    return Stages.start(() -> work.apply(journal.keyOf(step.name())))
        .exceptionallyCompose(
            thrown ->
                onFailure
                    .apply(Stages.cause(thrown))
                    .thenCompose(noted -> failed(Stages.cause(thrown))))
        .thenApply(
            result -> {
              journal.stops.cutOffIfAsked(step.name(), CallInterceptor.Point.DURING);
              return result;
            });
  }

  /**
   * A harmless exception speaks of one call, and a final answer of all calls under the step's key.
   */
  private CompletableFuture<?> threw(Throwable thrown, boolean wasOnlyCall) {
    StepEntry notDone = StepEntry.mark(step.name(), State.NOT_DONE);
    if (wasOnlyCall && step.isHarmless(thrown)) {
      didNothing = true;
      return journal.entries.add(scheduler, notDone);
    }
    boolean isRefusal = journal.policy().endsRun(thrown);
    boolean lostItsAnswer =
        LostAnswer.isBehind(isRefusal ? thrown.getCause() : thrown, wasOnlyCall);
    if (lostItsAnswer) {
      journal.lastThrow.mayBeDone(step.name());
    }
    if (step.isFinalAnswer(thrown)
        || (isRefusal && !lostItsAnswer)
        || journal.progress().isFinalFailure(thrown)) {
      didNothing = true;
      if (step.kind() == Step.Kind.AT_MOST_ONCE) {
        journal.entries.note(notDone);
      }
    }
    return completedFuture(false);
  }

  /** The log is told, so that the list shows the step as one for an operator. */
  private CompletableFuture<@Nullable Object> outdated() {
    return journal
        .entries
        .add(scheduler, StepEntry.mark(step.name(), State.BEGUN))
        .thenCompose(marked -> failed(doubt(false)));
  }

  private CompletableFuture<@Nullable Object> skip(StepEntry done) {
    try {
      Object result =
          step.type().equals(Void.class)
              ? null
              : journal.results.codecOf(step).decode(journal.resultOf(done));
      ending = Steps.Ending.SKIPPED;
      return completedFuture(result);
    } catch (ResultCodec.Unreadable | StoreException e) {
      // The run stops even if its code catches this, as it would then finish without that result.
      var unused = journal.entries.stop(Decision.INTERRUPTED, null);
      throw StepNames.misused(
          step.name(),
          "is done, but its stored result cannot be read as %s, because %s. It is kept: deploy code that can read it, and resume the run."
              .formatted(step.type().getTypeName(), e.getMessage()));
    }
  }

  /**
   * What a step that was given up threw. If that cannot be made again as it was, the run might take
   * another way.
   */
  private Exception exceptionOf(StepEntry givenUp) {
    StoredException stored;
    try {
      stored = requireNonNull(StoredException.in(journal.resultOf(givenUp)));
    } catch (StoreException unreadable) {
      return journal.entries.stop(Decision.INTERRUPTED, unreadable);
    }
    Exception again = stored.madeAgain(any -> true, ExceptionClasses.loaderFor(journal.policy()));
    if (again != null && stored.isFaithful(again)) {
      return again;
    }
    // The last step of a run that is being undone has ended it, so no way leads on from there.
    Exception refusal = journal.retrace.missed() == null ? journal.takeRefusal() : null;
    return refusal != null
        ? refusal
        : journal.stops.halt(Setback.Reason.EXCEPTION_LOST, step.name());
  }

  /** The step began in an earlier try, and has no result. */
  private CompletableFuture<@Nullable Object> lookInto(
      Start start, @Nullable Task<StepFinding<?>> check) {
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
                  : start.run(false);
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
    ResultCodec.Kept<Object> kept;
    try {
      kept = journal.results.keep(step, result);
    } catch (RuntimeException e) {
      var unused = doubt(checked);
      throw e;
    }
    return store(kept, how);
  }

  /** The run goes on with the stored copy, as a resumed try would. */
  private CompletableFuture<@Nullable Object> store(
      ResultCodec.Kept<Object> kept, Steps.Ending how) {
    return journal
        .done(scheduler, step.name(), kept.stored())
        .thenApply(
            confirmed -> {
              ending = how;
              return kept.copy();
            });
  }

  private Interruption.Stop doubt(boolean checked) {
    ending = Steps.Ending.IN_DOUBT;
    return journal.stops.doubt(step.name(), checked);
  }

  /** The wrapping keeps apart a {@link CompletionException} that the work itself has thrown. */
  private static <T extends @Nullable Object> CompletableFuture<T> failed(Throwable thrown) {
    return failedFuture(new CompletionException(thrown));
  }
}
