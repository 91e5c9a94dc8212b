package dev.semel.internal.run;

import dev.semel.Steps;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.StepEntry;
import dev.semel.store.Lease;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a resumable run needs to know of its steps, which the package {@code steps} takes. */
public interface StepLog {
  /** Makes one try's view of the entries that the earlier tries have left. */
  interface Maker {
    StepLog make(Try current, SortedMap<Integer, byte[]> log);
  }

  /**
   * One try of a resumable run.
   *
   * @param note as the record has it
   */
  record Try(Call call, Lease lease, CurrentAttempt attempt, RunNote note, boolean inBackground) {}

  Steps steps();

  /**
   * Precedes a call of a resumable operation. It fails if the run must stop, or may not make that
   * call.
   */
  CompletableFuture<?> beforeCall(Scheduler scheduler, Call operation);

  /**
   * A called operation's final exception could not be made again as it was. Stops a run that may
   * have acted on it.
   */
  void refusalIsLost(String operation);

  /** False only if it is known that no step or call of any try has taken effect. */
  boolean mayHaveActed();

  /**
   * The run's code has come to an end. This stops the run if it may not finish like that, and else
   * runs its undos if it is refused. It never fails, and a second call does nothing more.
   *
   * @param finishes whether the run would be over if it were not for its steps
   * @param isRefusal whether the exception is one that ends the run for good
   */
  CompletableFuture<?> codeEnded(
      Scheduler scheduler, boolean finishes, @Nullable Throwable thrown, boolean isRefusal);

  /** The exception that the run must end with, since it is being undone. Otherwise null. */
  @Nullable Exception refusal();

  /** Stops the run at once, so that another node can go on with it. */
  void handOn();

  boolean isHandedOn();

  /** Whether the run has stopped because another owner has its record. */
  boolean hasNewOwner();

  List<StepEntry> inDoubt();

  /** How the run goes on after this try has ended unfinished. */
  Resumption resumptionAfter(Resumption before);

  /** The store has answered the call that ends the run, or the backlog has taken that over. */
  void runEnded(Backlog.Delivery delivery);
}
