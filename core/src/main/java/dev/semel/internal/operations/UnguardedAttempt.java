package dev.semel.internal.operations;

import dev.semel.StandInAttempt;
import dev.semel.Steps;
import dev.semel.internal.json.Mappers;
import dev.semel.internal.run.ForwardingAttempt;
import dev.semel.internal.steps.DirectSteps;

/** A stand-in in a running application, whose steps get its mapper and a real transaction. */
final class UnguardedAttempt extends ForwardingAttempt {
  private final Steps steps;

  UnguardedAttempt(String key, DirectSteps.Database database, Mappers mappers) {
    super(StandInAttempt.of(key));
    steps = DirectSteps.of(derivedKey(), database, mappers);
  }

  @Override
  public Steps steps() {
    return steps;
  }
}
