package dev.semel.internal.engine;

import dev.semel.Attempt;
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
  private volatile boolean released;

  CurrentAttempt(Call call, long nonce, boolean followsLostRun, @Nullable Connection connection) {
    this.connection = connection;
    this.call = call;
    this.nonce = nonce;
    this.followsLostRun = followsLostRun;
  }

  @Override
  public String key() {
    return call.key();
  }

  @Override
  public String derivedKey() {
    return Keys.derived(call.id(), nonce);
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

  public boolean isReleased() {
    return released;
  }
}
