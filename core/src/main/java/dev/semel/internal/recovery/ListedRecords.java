package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Outline;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the runs in a store's lists, which have only the heads of large records. It loads a whole
 * record where its head will not do. That blocks, so that a thread holds one at a time.
 */
record ListedRecords(EngineContext context) {

  /**
   * Null if the run's data is whole, or its head will not do. It never does for a pointer or a
   * hand-over, whose entries a sweep writes back.
   */
  @Nullable Outline outlineOf(UnsettledRun run) {
    return outlineOf(run, Outline.Tail.NONE);
  }

  /** The same with what follows the arguments, which takes a call to the store. */
  @Nullable Outline fullOutlineOf(UnsettledRun run) {
    StoredRecord listed = run.record();
    return outlineOf(
        run,
        offset ->
            context
                .store()
                .await("find", store -> store.findFrom(run.id(), offset))
                .filter(now -> now.owner() == listed.owner() && now.state() == listed.state())
                .map(StoredRecord::data)
                .orElse(null));
  }

  private @Nullable Outline outlineOf(UnsettledRun run, Outline.Tail tail) {
    Outline outline = run.isWhole() ? null : context.codec().outline(run.record().data(), tail);
    return outline == null
            || requireNonNull(outline.entry().note()).kind() == RunNote.Kind.ALIAS
            || HandOver.isWaiting(outline.entry())
        ? null
        : outline;
  }

  /** The record with all its data. Empty if it has gone, or has another owner by now. */
  Optional<StoredRecord> whole(UnsettledRun run) {
    return run.isWhole() ? Optional.of(run.record()) : reread(run);
  }

  /** The same as the store has it now. */
  Optional<StoredRecord> reread(UnsettledRun run) {
    return Stages.result(context.store().quietly(Scheduler.BLOCKING, store -> store.find(run.id())))
        .filter(found -> found.owner() == run.record().owner());
  }

  /** The entry or its outline. Empty as for {@link #whole}, and throws if it is unreadable. */
  Optional<Entry> outlineOrWhole(UnsettledRun run) {
    Outline outline = outlineOf(run);
    return outline != null
        ? Optional.of(outline.entry())
        : whole(run).map(found -> context.codec().decode(found.data()));
  }

  /** The bytes of a run's steps. */
  long sizeOfSteps(RecordId id) {
    return Stages.result(context.store().quietly(Scheduler.BLOCKING, store -> store.stepHeads(id)))
        .values()
        .stream()
        .mapToLong(StepHead::size)
        .sum();
  }
}
