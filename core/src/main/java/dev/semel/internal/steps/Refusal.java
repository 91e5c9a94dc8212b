package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Decision;
import dev.semel.RunFailedException;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Seals;
import dev.semel.internal.record.Setback.Reason;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.Undoing;
import dev.semel.internal.run.ExceptionClasses;
import dev.semel.internal.run.Interruption;
import dev.semel.internal.run.MisuseException;
import dev.semel.store.RecordId;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Undoes a run that is refused or cancelled. The log says so before the first undo runs, and from
 * then on no try goes forward. A later try runs the code from the top only to have the undos
 * registered again.
 */
final class Refusal {
  private static final Logger log = LoggerFactory.getLogger(Refusal.class);

  private final Journal journal;
  private final Seals seals;
  private final RecordId id;
  private final List<StepEntry> forwardSteps;

  /** What an earlier try, or an operator, has logged. */
  private final @Nullable Undoing earlier;

  private volatile @Nullable Exception exception;
  private volatile boolean reachedItsEnd;
  private volatile boolean begun;

  Refusal(Journal journal, Seals seals, RecordId id, Collection<byte[]> entries) {
    this.journal = journal;
    this.seals = seals;
    this.id = id;
    StepEntry undoing = journal.entries.get(StepEntry.UNDOING);
    earlier = undoing == null ? null : Undoing.of(undoing, seals, id);
    forwardSteps =
        journal.entries.all().stream()
            .takeWhile(entry -> entry.state() != StepEntry.State.UNDOING)
            .toList();
    if (earlier != null) {
      StoredException stored = requireNonNull(StoredException.in(earlier.exception()));
      Exception again = stored.madeAgain(any -> true, ExceptionClasses.loaderFor(journal.policy()));
      exception =
          again != null ? again : new RunFailedException(stored.className(), stored.message());
    }
  }

  /** The logged steps and calls that are no undos. */
  List<StepEntry> forwardSteps() {
    return forwardSteps;
  }

  /** What an earlier try has ended the run with, or null. */
  @Nullable Exception exception() {
    return exception;
  }

  /** The same, for a try whose code has come as far as it can. */
  @Nullable Exception take() {
    reachedItsEnd = exception != null;
    return exception;
  }

  /** Throws the refusal in the place of anything new, if the run is being undone. */
  void requireForward() throws Exception {
    Exception refusal = take();
    if (refusal != null) {
      throw refusal;
    }
    if (begun) {
      throw new MisuseException("The run has been refused, and takes no further step.");
    }
  }

  /**
   * Runs the undos if it is time to. If one fails, the run is stopped, and a later try goes on with
   * it.
   */
  CompletableFuture<?> undo(
      Scheduler scheduler, boolean finishes, @Nullable Throwable thrown, boolean isRefusal) {
    if (begun) {
      return completedFuture(false);
    }
    CompletableFuture<?> undone =
        earlier != null
            ? goOn(
                earlier,
                finishes
                    || isRefusal
                    || reachedItsEnd
                    || Objects.equals(thrown, exception)
                    || hasRegisteredAll(),
                thrown)
            : thrown != null && isRefusal && !journal.undos.names().isEmpty()
                ? begin(scheduler, thrown)
                : completedFuture(false);
    return undone.handle((any, failure) -> failure == null || failed(Stages.cause(failure)));
  }

  private CompletableFuture<?> begin(Scheduler scheduler, Throwable refusal) {
    if (journal.lastThrow.isUnsettled()) {
      // The next try repeats that step, and so learns what it did.
      return failedFuture(journal.entries.stop(Decision.INTERRUPTED, null));
    }
    for (StepEntry entry : journal.entries.all()) {
      if (entry.state() == StepEntry.State.GIVEN_UP) {
        return failedFuture(journal.stops.halt(Reason.BLOCKS_UNDO, entry.name()));
      }
    }
    begun = true;
    var undoing = new Undoing(StoredException.ofRefusal(refusal).encode(), journal.undos.names());
    return journal
        .goOn(scheduler, StepEntry.UNDOING)
        .thenCompose(any -> journal.entries.add(scheduler, undoing.toEntry(seals, id)))
        .thenCompose(any -> runUndos(refusal));
  }

  /**
   * A try that has failed on its way may not have registered every undo, and is simply tried again.
   */
  private CompletableFuture<?> goOn(
      Undoing undoing, boolean cameToEnd, @Nullable Throwable thrown) {
    if (!cameToEnd) {
      return failedFuture(journal.entries.stop(Decision.INTERRUPTED, null));
    }
    StepEntry missed = journal.retrace.missed();
    if (missed != null) {
      return failedFuture(journal.stops.halt(Reason.NOT_RETRACED, missed.label()));
    }
    Set<String> registered = Set.copyOf(journal.undos.names());
    for (String undo : requireNonNullElse(undoing.undos(), List.<String>of())) {
      StepEntry entry = journal.entries.get(undo);
      if (!registered.contains(undo) && (entry == null || !entry.isDone())) {
        return failedFuture(journal.stops.halt(Reason.UNDO_MISSING, undo));
      }
    }
    begun = true;
    return thrown != null
        ? runUndos(thrown)
        : journal
            .undos
            .run()
            .thenCompose(any -> failedFuture(journal.stops.halt(Reason.UNDONE, "")));
  }

  /**
   * True once the try has come to every logged step, and has registered an undo for the last. The
   * run can then be undone even if its code goes on to fail.
   */
  private boolean hasRegisteredAll() {
    return journal.retrace.missed() == null && journal.undos.coverLastStep();
  }

  private CompletableFuture<?> runUndos(Throwable refusal) {
    return journal.undos.run().thenRun(() -> journal.progress().undone(refusal));
  }

  private boolean failed(Throwable failure) {
    if (!(failure instanceof Interruption.Stop)) {
      log.warn(
          "An undo on {} failed, and runs again in the next try: reference {}",
          journal.route(),
          id.reference(),
          failure);
      journal.stops.noteFailure(failure);
    }
    var unused = journal.entries.stop(Decision.INTERRUPTED, null);
    return false;
  }
}
