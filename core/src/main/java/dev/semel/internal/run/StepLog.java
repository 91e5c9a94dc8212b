package dev.semel.internal.run;

import dev.semel.Steps;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.store.Lease;
import java.util.List;
import java.util.SortedMap;

/** What a resumable run needs to know of its steps, which the package {@code steps} takes. */
public interface StepLog {
  /** Makes one try's view of the entries that the earlier tries have left. */
  interface Maker {
    StepLog make(
        Call call,
        Lease lease,
        CurrentAttempt attempt,
        SortedMap<Integer, byte[]> log,
        boolean inBackground);
  }

  Steps steps();

  /** The run's code has come to an end. Stops the run if it may not finish like that. */
  void codeEnded();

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
