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
  private volatile @Nullable Journal journal;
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
    return journal().steps();
  }

  /** The log behind {@link #steps}. Throws as that does. */
  public Journal journal() {
    Journal kept = journal;
    if (kept == null) {
      throw new IllegalStateException(
          "Only a run with unknown-outcome=resume has steps. Set that on " + call.route() + ".");
    }
    return kept;
  }

  /** Only while it does can the run be found by its derived key. */
  void setHoldsLease(boolean holds) {
    holdsLease = holds;
    String key = derivedKey;
    if (!holds && key != null) {
      RunScope.forget(key, progress);
    }
  }

  void keepStepsIn(Journal steps) {
    journal = steps;
  }

  /** Why the run is unfinished, now that its code has come to an end. */
  public @Nullable Interruption interruptionAtEnd() {
    Journal kept = journal;
    if (kept != null) {
      kept.requireNoDoubt();
    }
    return progress.interruption();
  }

  public RunProgress progress() {
    return progress;
  }

  public boolean isDeclaredUnknown() {
    return declaredUnknown;
  }

  public boolean isHashed() {
    return call.hashed();
  }

  public boolean isTransactional() {
    return connection != null;
  }

  /** Who takes part in the run's transaction. More may be added until it ends. */
  public List<Participant> participants() {
    return participants;
  }

  /** A run that has begun a step, or is declared unknown, cannot claim to have done nothing. */
  public boolean isReleased() {
    return released && !declaredUnknown && !progress.hasBegun();
  }
}
