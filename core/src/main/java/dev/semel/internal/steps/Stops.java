package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.semel.Decision;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.Setback.Reason;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.CallInterceptor;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.StepLog.Try;
import java.time.Duration;

/** Stops a try, and keeps why, for the operator and for whoever resumes the run. */
final class Stops {
  private final EngineContext context;
  private final Try current;
  private final Entries entries;
  private final RunProgress progress;
  private volatile Setback setback;
  private volatile boolean handedOn;
  private volatile boolean waitsForOperator;

  Stops(EngineContext context, Try current, Entries entries) {
    this.context = context;
    this.current = current;
    this.entries = entries;
    progress = current.attempt().progress();
    setback = new Setback(Reason.FAILED, "", "", context.clock().now());
  }

  /**
   * Stops the run at a step that is in doubt.
   *
   * @param checked whether the step has a check, which a later try should ask again
   */
  Interruption.Stop doubt(String step, boolean checked) {
    entries.note(StepEntry.mark(step, StepEntry.State.BEGUN));
    waitsForOperator = !checked;
    return progress
        .stop(new Interruption(Decision.OUTCOME_UNKNOWN, current.attempt().reference(), step))
        .toException(null);
  }

  /** Stops the run until an operator has looked at it. */
  Interruption.Stop halt(Reason reason, String step) {
    return halt(reason, step, Decision.OUTCOME_UNKNOWN);
  }

  Interruption.Stop halt(Reason reason, String step, Decision decision) {
    if (progress.stop() == null) {
      setback = new Setback(reason, step, setback.exception(), context.clock().now());
      waitsForOperator = true;
    }
    return entries.stop(decision, null);
  }

  /** Stops the run for another node to go on with at once. */
  void handOn() {
    handedOn = true;
    var unused = entries.stop(Decision.IN_PROGRESS, null);
  }

  boolean isHandedOn() {
    return handedOn;
  }

  /** Throws only if a user's test cuts the run off here. */
  void cutOffIfAsked(String step, CallInterceptor.Point point) {
    CallInterceptor interceptor = context.extensions().interceptor;
    if (interceptor != null && interceptor.cutsOff(current.call(), step, point)) {
      waitsForOperator = true;
      throw entries.stop(Decision.INTERRUPTED, null);
    }
  }

  void requireNotStopped() {
    Interruption stop = progress.stop();
    if (stop != null) {
      throw stop.toException(null);
    }
  }

  void stepThrew(String step, Throwable thrown) {
    setback =
        new Setback(
            setback.reason(),
            setback.reason() == Reason.FAILED ? step : setback.step(),
            thrown.getClass().getName(),
            context.clock().now());
  }

  /** The run's code has ended with this exception. */
  void noteFailure(Throwable thrown) {
    if (setback.exception().isEmpty() && !(thrown instanceof Interruption.Stop)) {
      setback =
          new Setback(setback.reason(), setback.step(), thrown.getClass().getName(), setback.at());
    }
    CallInterceptor interceptor = context.extensions().interceptor;
    if (interceptor != null) {
      interceptor.threw(current.call(), thrown);
    }
  }

  /** Being handed on costs the run no try. */
  Resumption resumptionAfter(Resumption before) {
    int tries = before.tries() - (handedOn && current.inBackground() ? 1 : 0);
    Duration pause =
        !before.hasInput() || waitsForOperator || current.attempt().isDeclaredUnknown()
            ? null
            : requireNonNull(current.call().policy().resume()).pauseAfter(tries);
    return new Resumption(
        handedOn || progress.hasBegun(),
        progress.leavesCallOpen(),
        tries,
        handedOn && pause != null ? Duration.ZERO : pause,
        before.input(),
        entries.unconfirmed(),
        before.kind(),
        new Setback(setback.reason(), setback.step(), setback.exception(), context.clock().now()),
        before.requestKey());
  }
}
