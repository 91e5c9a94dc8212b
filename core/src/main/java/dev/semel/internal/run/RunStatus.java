package dev.semel.internal.run;

import dev.semel.RecordStatus;
import dev.semel.StepStatus;
import dev.semel.internal.LogText;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.StepEntry;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an operator or a listener is shown of a record. */
public record RunStatus(
    String reference,
    StoredRecord.State state,
    String derivedKey,
    Optional<String> cause,
    Optional<String> route,
    boolean isOperation,
    Optional<Instant> startedAt,
    Optional<String> traceId,
    boolean isResumable,
    boolean resumesByItself,
    List<StepStatus> steps)
    implements RecordStatus {
  private record Step(String name, String key, boolean isDone, boolean isInDoubt, boolean isStarted)
      implements StepStatus {}

  public static RunStatus of(
      RecordId id, StoredRecord.State state, Entry entry, Collection<StepEntry> steps) {
    Optional<RunNote> note = Optional.ofNullable(entry.note());
    Resumption resumption = entry.resumption();
    String derivedKey = Keys.derived(id, entry.nonce());
    return new RunStatus(
        id.reference(),
        state,
        derivedKey,
        Optional.ofNullable(causeOf(state, entry, steps)),
        note.map(RunNote::route),
        note.filter(known -> known.kind() == RunNote.Kind.OPERATION).isPresent(),
        note.map(RunNote::startedAt),
        note.map(RunNote::traceId).filter(trace -> !trace.isEmpty()),
        resumption != null,
        resumption != null && resumption.pause() != null,
        steps.stream()
            .filter(StepEntry::isStep)
            .<StepStatus>map(
                step ->
                    new Step(
                        step.name(),
                        Keys.ofStep(derivedKey, step.name()),
                        step.isDone(),
                        step.state() == StepEntry.State.BEGUN,
                        step.state() == StepEntry.State.STARTED))
            .toList());
  }

  /** One damaged record must not hide the rest of the list. */
  public static RunStatus unreadable(
      RecordId id, StoredRecord.State state, StoreException failure) {
    return new RunStatus(
        id.reference(),
        state,
        Keys.derived(id, 0),
        Optional.ofNullable(failure.getMessage()),
        Optional.empty(),
        false,
        Optional.empty(),
        Optional.empty(),
        false,
        false,
        List.of());
  }

  /** As a line of the list, where each record has a cause and a time. */
  public RunStatus listed(@Nullable Instant listedAt) {
    return new RunStatus(
        reference,
        state,
        derivedKey,
        cause.or(() -> Optional.of("it was cut off, and a node is at work on it again")),
        route,
        isOperation,
        startedAt.or(() -> Optional.ofNullable(listedAt)),
        traceId,
        isResumable,
        resumesByItself,
        steps);
  }

  private static @Nullable String causeOf(
      StoredRecord.State state, Entry entry, Collection<StepEntry> steps) {
    if (state == StoredRecord.State.RUNNING) {
      return null;
    }
    if (entry.error() != null) {
      return "it ended in an error, which retries get, and which does not show what was done";
    }
    if (state == StoredRecord.State.COMPLETED) {
      return null;
    }
    if (entry.note() != null && entry.note().declared()) {
      return "the handler declared that it does not know what it did";
    }
    Setback setback = entry.resumption() == null ? null : entry.resumption().setback();
    if (setback != null && setback.whyItWaits() != null && entry.resumption().pause() == null) {
      return setback.whyItWaits();
    }
    boolean undoing = steps.stream().anyMatch(step -> step.state() == StepEntry.State.UNDOING);
    String loss = (undoing ? "it is being undone, and " : "") + entry.unfinished().loss().words();
    return firstOf(steps, StepEntry.State.BEGUN)
        .map(step -> "the step " + step + " began, and nobody knows what it did")
        .or(
            () ->
                firstOf(steps, StepEntry.State.GIVEN_UP)
                    .map(
                        step ->
                            loss
                                + ", and the step "
                                + step
                                + " was given up, so it throws again on each try"))
        .orElse(loss);
  }

  private static Optional<String> firstOf(Collection<StepEntry> steps, StepEntry.State state) {
    return steps.stream()
        .filter(step -> step.state() == state)
        .map(step -> LogText.quoted(step.name()))
        .findFirst();
  }
}
