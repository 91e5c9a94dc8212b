package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.Decision;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.RunInput;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The right to run a handler, which lasts until {@link #end}. Only the first end counts. */
public final class Run {
  private final EngineContext context;
  private final Call call;
  private final Hold hold;

  /**
   * How a run has ended.
   *
   * @param confirmed false if the store has refused the end, or does not have it yet
   */
  public record Ended(Fate fate, Progress steps, boolean confirmed) {}

  Run(EngineContext context, Call call, Hold hold) {
    this.context = context;
    this.call = call;
    this.hold = hold;
  }

  public CurrentAttempt attempt() {
    return hold.attempt();
  }

  public Policy policy() {
    return call.policy();
  }

  /** The time until {@code max-run}; negative once it has passed. */
  public long nanosLeft() {
    return hold.nanosLeft();
  }

  /** The fate that this report would give as things stand. It changes nothing. */
  public Fate fateOf(Report said) {
    return Fate.of(
        said.with(attempt().word()), attempt().progress().atEnd(isRefusal(said)), policy());
  }

  /**
   * Runs the undos of a run that is refused. {@link #end} does so too, but a framework calls this
   * first, while the request's thread still has its tenant.
   */
  public CompletableFuture<?> finishSteps(Report said) {
    StepLog steps = attempt().stepLog();
    if (steps == null || said.end() == Report.End.CUT_OFF || attempt().isDeclaredUnknown()) {
      return completedFuture(false);
    }
    return steps.codeEnded(
        hold.scheduler(), fateOf(said) != Fate.DOUBT, said.exception(), isRefusal(said));
  }

  /**
   * Ends the run. A leased run's end never fails for the store: the work is done, so the caller
   * must get its real result. The stage goes on where the claim did, and is complete for a caller
   * that blocks.
   *
   * @param result what to keep for duplicates, asked only if the fate stores it
   * @throws CommitException if the run is transactional, and its result must not be given out
   */
  public CompletableFuture<Ended> end(Report said, Supplier<Result> result) {
    if (attempt().stepLog() == null && !attempt().progress().leavesCallOpen()) {
      return carryOut(said, result);
    }
    CompletableFuture<?> calls =
        isAnsweredAsRefusal(said)
            ? attempt().progress().endCallThatThrew(requireNonNull(said.exception()))
            : completedFuture(false);
    return calls.thenCompose(any -> finishSteps(said)).thenCompose(any -> carryOut(said, result));
  }

  /**
   * Gives a resumable run that has just ended in doubt a final result, unless a node has gone on
   * with it.
   */
  public CompletableFuture<Boolean> revise(Result result) {
    return ((LeaseHold) hold).revise(result);
  }

  private CompletableFuture<Ended> carryOut(Report said, Supplier<Result> result) {
    Progress steps = attempt().progress().atEnd(isRefusal(said));
    Fate fate = Fate.of(said.with(attempt().word()), steps, policy());
    CompletableFuture<Boolean> confirmed =
        switch (fate) {
          case STORE -> hold.store(result.get(), said.isRedirect());
          case STORE_IN_DOUBT -> hold.storeInDoubt(result.get());
          case FREE, ROLL_BACK -> hold.free();
          case DOUBT -> hold.doubt(said.loss());
        };
    return confirmed.thenApply(applied -> new Ended(fate, steps, applied));
  }

  /** Ends a run that has no answer, unless it has ended already. */
  public CompletableFuture<Ended> abandon() {
    return end(Report.escaped(null), () -> Result.NONE);
  }

  /** Lists a run that was never meant to begin. False unless the store has confirmed that. */
  public CompletableFuture<Boolean> setAside(Loss why) {
    return hold.doubt(why);
  }

  /** The stored input of a run that has been resumed. Null for a first try, and if it has none. */
  public @Nullable RunInput storedInput() {
    return hold instanceof LeaseHold lease && attempt().followsLostRun() ? lease.input() : null;
  }

  /** Only for a run whose policy is transactional. */
  public TransactionHold transaction() {
    return (TransactionHold) hold;
  }

  /** Tells the listeners what the caller is answered in place of the run's own answer. */
  public void report(Decision decision) {
    context
        .events()
        .tell(listener -> listener.decided(decision, call.route(), call.id().reference()));
  }

  /** The listeners have heard that this runs, and so must hear of its end. */
  public void announce() {
    hold.announce();
  }

  /**
   * An exception that is missing from {@code fail-on} counts too, if the client is refused and no
   * step can have acted.
   */
  private boolean isRefusal(Report said) {
    Throwable thrown = said.exception();
    return thrown != null
        && (attempt().endsRun(thrown)
            || (isAnsweredAsRefusal(said) && attempt().tookStepsInVain()));
  }

  private boolean isAnsweredAsRefusal(Report said) {
    return said.end() == Report.End.THREW
        && said.exception() != null
        && said.status() / 100 == 4
        && !policy().retryable().has(said.status());
  }
}
