package dev.semel.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.RecordStatus;
import dev.semel.StepStatus;
import dev.semel.internal.Digest;
import dev.semel.internal.LogText;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Keys;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.Signs;
import dev.semel.internal.record.StepEntry;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an operator or a listener is shown of a record.
 *
 * @param entry null if the record cannot be read
 * @param fault why it cannot, or else what to say of a listed run that has no other cause
 */
public record RunStatus(
    RecordId id,
    StoredRecord.State state,
    String version,
    @Nullable Entry entry,
    Collection<StepEntry> log,
    @Nullable String fault,
    @Nullable Instant listedAt)
    implements RecordStatus {

  private record Step(String name, String key, boolean isDone, boolean isInDoubt, boolean isStarted)
      implements StepStatus {}

  public static RunStatus of(
      RecordId id, StoredRecord.State state, Entry entry, Collection<StepEntry> steps) {
    return new RunStatus(id, state, "", entry, steps, null, null);
  }

  /** One damaged record must not hide the rest of the list. */
  public static RunStatus unreadable(
      RecordId id, StoredRecord.State state, StoreException failure) {
    return new RunStatus(id, state, "", null, List.of(), failure.getMessage(), null);
  }

  /** Every change of an operator's, and every try, gives a record a new owner. */
  public static String versionOf(StoredRecord found) {
    return Digest.base64(new Digest().add(found.owner()).add(found.state().name()).finish())
        .substring(0, 12);
  }

  public RunStatus seen(StoredRecord found) {
    return new RunStatus(id, state, versionOf(found), entry, log, fault, listedAt);
  }

  /** As a line of the list, where each record has a cause and a time. */
  public RunStatus listed(@Nullable Instant at) {
    return new RunStatus(
        id,
        state,
        version,
        entry,
        log,
        requireNonNullElse(fault, "it was cut off, and a node is at work on it again"),
        at);
  }

  @Override
  public String reference() {
    return id.reference();
  }

  @Override
  public String derivedKey() {
    return Keys.derived(id, entry == null ? 0 : entry.nonce());
  }

  @Override
  public Optional<String> cause() {
    return Optional.ofNullable(entry).map(this::causeOf).or(() -> Optional.ofNullable(fault));
  }

  @Override
  public Optional<String> route() {
    return note().map(RunNote::route);
  }

  @Override
  public Optional<String> endpoint() {
    return sign(Signs.Kind.ENDPOINT).map(text -> new String(text, UTF_8));
  }

  public Optional<String> keyDigest() {
    return sign(Signs.Kind.KEY)
        .or(() -> resumption().map(Resumption::requestKey))
        .map(Digest::base64);
  }

  @Override
  public boolean hasResult() {
    return entry != null && entry.isWhole();
  }

  @Override
  public boolean isResolved() {
    return entry != null && entry.isResolution();
  }

  @Override
  public boolean isOperation() {
    return note().filter(known -> known.kind() == RunNote.Kind.OPERATION).isPresent();
  }

  @Override
  public Optional<Instant> startedAt() {
    return note().map(RunNote::startedAt).or(() -> Optional.ofNullable(listedAt));
  }

  @Override
  public Optional<String> traceId() {
    return note().map(RunNote::traceId).filter(trace -> !trace.isEmpty());
  }

  @Override
  public boolean isResumable() {
    return resumption().isPresent();
  }

  @Override
  public boolean resumesByItself() {
    return resumption().map(Resumption::pause).isPresent();
  }

  @Override
  public Optional<String> failedStep() {
    return setback().map(Setback::step).filter(step -> !step.isEmpty());
  }

  @Override
  public Optional<String> exception() {
    return setback().map(Setback::exception).filter(type -> !type.isEmpty());
  }

  @Override
  public int tries() {
    return resumption().map(Resumption::tries).orElse(0);
  }

  @Override
  public Optional<Instant> nextTry() {
    return resumption()
        .filter(any -> state == StoredRecord.State.LAPSED)
        .map(Resumption::pause)
        .flatMap(pause -> setback().map(last -> last.at().plus(pause)));
  }

  @Override
  public List<StepStatus> steps() {
    String derivedKey = derivedKey();
    return log.stream()
        .filter(StepEntry::isStep)
        .<StepStatus>map(
            step ->
                new Step(
                    step.name(),
                    Keys.ofStep(derivedKey, step.name()),
                    step.isDone(),
                    step.state() == StepEntry.State.BEGUN,
                    step.state() == StepEntry.State.STARTED))
        .toList();
  }

  /** It leaves out the entry, which may hold a result. */
  @Override
  public String toString() {
    return "%s %s on %s%s, steps %s"
        .formatted(
            state,
            reference(),
            route().orElse("no known route"),
            cause().map(": "::concat).orElse(""),
            steps());
  }

  private Optional<RunNote> note() {
    return Optional.ofNullable(entry).map(Entry::note);
  }

  private Optional<Resumption> resumption() {
    return note().map(RunNote::resumption);
  }

  private Optional<Setback> setback() {
    return resumption().map(Resumption::setback);
  }

  private Optional<byte[]> sign(Signs.Kind kind) {
    return Optional.ofNullable(entry).map(known -> known.sign(kind));
  }

  private @Nullable String causeOf(Entry known) {
    if (state == StoredRecord.State.RUNNING) {
      return null;
    }
    if (known.error() != null) {
      return "it ended in an error, which retries get, and which does not show what was done";
    }
    if (state == StoredRecord.State.COMPLETED) {
      return null;
    }
    if (note().filter(RunNote::declared).isPresent()) {
      return "the handler declared that it does not know what it did";
    }
    if (HandOver.isWaiting(known)) {
      return "it has handed its work to an operation, which stands in the list while it is"
          + " unfinished. The request's retry learns the result";
    }
    boolean undoing = log.stream().anyMatch(step -> step.state() == StepEntry.State.UNDOING);
    String loss = (undoing ? "it is being undone, and " : "") + known.unfinished().loss().words();
    return setback()
        .filter(any -> !resumesByItself())
        .map(Setback::whyItWaits)
        .or(
            () ->
                firstThatIs(StepEntry.State.BEGUN)
                    .map(step -> "the step " + step + " began, and nobody knows what it did"))
        .or(
            () ->
                firstThatIs(StepEntry.State.GIVEN_UP)
                    .map(
                        step ->
                            loss
                                + ", and the step "
                                + step
                                + " was given up, so it throws again on each try"))
        .orElse(loss);
  }

  private Optional<String> firstThatIs(StepEntry.State wanted) {
    return log.stream()
        .filter(step -> step.state() == wanted)
        .map(step -> LogText.quoted(step.name()))
        .findFirst();
  }
}
