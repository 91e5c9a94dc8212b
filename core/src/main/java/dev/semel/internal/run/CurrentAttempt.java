package dev.semel.internal.run;

import dev.semel.Attempt;
import dev.semel.Steps;
import dev.semel.internal.record.Keys;
import dev.semel.internal.transaction.Participant;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The handler's view of a run. */
public final class CurrentAttempt implements Attempt {
  private final List<Participant> participants = new CopyOnWriteArrayList<>();
  private final @Nullable Connection connection;
  private final Call call;
  private final long nonce;
  private final boolean followsLostRun;
  private final RunProgress progress;
  private volatile @Nullable StepLog stepLog;
  private volatile @Nullable String derivedKey;
  private volatile boolean holdsLease;
  private volatile boolean released;
  private volatile boolean declaredUnknown;

  CurrentAttempt(Call call, long nonce, boolean followsLostRun, @Nullable Connection connection) {
    this.connection = connection;
    this.call = call;
    this.nonce = nonce;
    this.followsLostRun = followsLostRun;
    progress = connection == null ? new RunProgress() : RunProgress.inTransaction();
    progress.setRetry(followsLostRun);
    progress.setRequestKey(call.requestKey());
  }

  @Override
  public String key() {
    return call.key();
  }

  @Override
  public String derivedKey() {
    String key = derivedKey;
    if (key == null) {
      key = Keys.derived(call.id(), nonce);
      derivedKey = key;
      RunScope.remember(key, progress);
      if (!holdsLease) {
        RunScope.forget(key, progress);
      }
    }
    return key;
  }

  @Override
  public String reference() {
    return call.id().reference();
  }

  @Override
  public boolean followsLostRun() {
    return followsLostRun;
  }

  @Override
  public void release() {
    released = true;
  }

  @Override
  public Connection connection() {
    if (connection == null) {
      throw new IllegalStateException("Only a run with transactional=true has a connection");
    }
    return connection;
  }

  @Override
  public void declareUnknown() {
    if (call.policy().transactional()) {
      throw new IllegalStateException(
          "A transactional run cannot be declared unknown, since its record rolls back with its"
              + " writes. Turn 'transactional' off, and call other systems in steps.");
    }
    declaredUnknown = true;
  }

  @Override
  public Steps steps() {
    StepLog kept = stepLog;
    if (kept == null) {
      throw new IllegalStateException(
          "Only a run with unknown-outcome=resume has steps. Set that on " + call.route() + ".");
    }
    return kept.steps();
  }

  @Nullable StepLog stepLog() {
    return stepLog;
  }

  /** Only while it does can the run be found by its derived key. */
  void setHoldsLease(boolean holds) {
    holdsLease = holds;
    String key = derivedKey;
    if (!holds && key != null) {
      RunScope.forget(key, progress);
    }
  }

  void keepStepsIn(StepLog steps) {
    stepLog = steps;
    progress.logCallsIn(steps);
  }

  /** Whether an exception is one that ends this run for good. */
  public boolean endsRun(Throwable thrown) {
    ResumePolicy resume = call.policy().resume();
    return (resume != null && resume.endsRun(thrown)) || progress.isFinalFailure(thrown);
  }

  /** Whether the run has reached a step, and none of any try can have taken effect. */
  public boolean tookStepsInVain() {
    StepLog kept = stepLog;
    return kept != null && progress.hasBegun() && !kept.mayHaveActed();
  }

  /** The exception that the run must end with, since it is being undone. Otherwise null. */
  public @Nullable Exception refusal() {
    StepLog kept = stepLog;
    return kept == null ? null : kept.refusal();
  }

  public boolean delegates() {
    ResumePolicy resume = call.policy().resume();
    return resume != null && resume.delegates();
  }

  public RunProgress progress() {
    return progress;
  }

  public boolean isDeclaredUnknown() {
    return declaredUnknown;
  }

  public boolean isHashed() {
    return call.isHashed();
  }

  public boolean isTransactional() {
    return connection != null;
  }

  /** Who takes part in the run's transaction. More may be added until it ends. */
  public List<Participant> participants() {
    return participants;
  }

  Report.Word word() {
    return declaredUnknown
        ? Report.Word.UNKNOWN
        : released ? Report.Word.RELEASED : Report.Word.NONE;
  }
}
