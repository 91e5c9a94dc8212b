package dev.semel.internal.engine;

import dev.semel.Attempt;

/** The handler's view of a run. */
final class CurrentAttempt implements Attempt {
  private final Call call;
  private final long nonce;
  private final boolean followsLostRun;
  private volatile boolean released;

  CurrentAttempt(Call call, long nonce, boolean followsLostRun) {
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

  boolean isReleased() {
    return released;
  }
}
