package dev.semel.internal.steps;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.StepLog;
import dev.semel.store.Lease;
import java.util.SortedMap;

/** Gives each resumable run of an engine its steps, whose results these mappers write. */
public record Journals(EngineContext context, Mappers mappers) implements StepLog.Maker {
  @Override
  public StepLog make(
      Call call,
      Lease lease,
      CurrentAttempt attempt,
      SortedMap<Integer, byte[]> log,
      boolean inBackground) {
    return new Journal(mappers, context, call, lease, attempt, log, inBackground);
  }
}
