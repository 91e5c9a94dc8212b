package dev.semel.internal.run;

import dev.semel.Attempt;
import dev.semel.Steps;
import java.sql.Connection;

/** An attempt that is another one in all but what a subclass changes. */
public abstract class ForwardingAttempt implements Attempt {
  protected volatile Attempt target;

  protected ForwardingAttempt(Attempt target) {
    this.target = target;
  }

  @Override
  public String key() {
    return target.key();
  }

  @Override
  public String derivedKey() {
    return target.derivedKey();
  }

  @Override
  public String reference() {
    return target.reference();
  }

  @Override
  public boolean followsLostRun() {
    return target.followsLostRun();
  }

  @Override
  public void release() {
    target.release();
  }

  @Override
  public void declareUnknown() {
    target.declareUnknown();
  }

  @Override
  public Connection connection() {
    return target.connection();
  }

  @Override
  public Steps steps() {
    return target.steps();
  }
}
