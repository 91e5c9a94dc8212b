package dev.semel.internal.steps;

import dev.semel.internal.json.Mappers;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.StepLog;
import java.util.SortedMap;

/** Gives each resumable run of an engine its steps, whose results these mappers write. */
public record Journals(EngineContext context, Mappers mappers) implements StepLog.Maker {
  @Override
  public StepLog make(StepLog.Try current, SortedMap<Integer, byte[]> log) {
    return new Journal(mappers, context, current, log);
  }
}
