package dev.semel.internal.operations;

import dev.semel.StandInAttempt;
import dev.semel.Steps;
import dev.semel.internal.run.ForwardingAttempt;
import dev.semel.internal.steps.DirectSteps;

/**
 * A stand-in in a running application, whose {@code inTransaction} steps get a real transaction.
 */
final class UnguardedAttempt extends ForwardingAttempt {
  private final Steps steps;

  UnguardedAttempt(String key, DirectSteps.Database database) {
    super(StandInAttempt.of(key));
    steps = DirectSteps.of(derivedKey(), database);
  }

  @Override
  public Steps steps() {
    return steps;
  }
}
