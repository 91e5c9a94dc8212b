package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.RunCancelledException;
import dev.semel.internal.LogText;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.Undoing;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.internal.run.Resume;
import dev.semel.internal.run.TakeOver;
import dev.semel.store.Lease;
import dev.semel.store.ListTotals;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds and settles records by hand. Each change is logged with who made it. */
public final class Operator {
  private static final Logger log = LoggerFactory.getLogger(Operator.class);

  private final EngineContext context;
  private final RecordReader reader;
  private final Duration leaseDuration;
  private final Runnable onChange;
  private final String who;

  /** A record that no run is at work on. */
  private record Idle(RecordId id, StoredRecord found, Entry entry) {
    boolean isLapsed() {
      return HandOver.stateOf(found, entry) == StoredRecord.State.LAPSED;
    }
  }

  public Operator(
      EngineContext context, String namespace, Duration leaseDuration, Runnable onChange) {
    this(
        context,
        new RecordReader(context, namespace),
        leaseDuration,
        onChange,
        "the application's own code");
  }

  private Operator(
      EngineContext context,
      RecordReader reader,
      Duration leaseDuration,
      Runnable onChange,
      String who) {
    this.context = context;
    this.reader = reader;
    this.leaseDuration = leaseDuration;
    this.onChange = onChange;
    this.who = who;
  }

  public Operator by(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("Name who makes the change");
    }
    return new Operator(context, reader, leaseDuration, onChange, LogText.quoted(name));
  }

  public Optional<RecordStatus> find(String reference) {
    RecordId id = reader.id(reference);
    return reader.read(id).map(found -> reader.statusOf(id, found));
  }

  public RecordPage unsettled(@Nullable String after, int limit, Predicate<RecordStatus> filter) {
    return reader.page(after, limit, filter);
  }

  public ListTotals totals() {

    return context.store().await("count", store -> store.totals(reader.namespace()));
  }

  /** Completes a record that is lapsed, or whose stored 5xx is in doubt. False for any other. */
  public boolean resolve(String reference, byte[] result) {
    Idle idle = idle(reference);
    if (idle == null || !(idle.isLapsed() || idle.entry().error() != null)) {
      return false;
    }
    Entry unfinished = idle.isLapsed() ? idle.entry() : TakeOver.reopened(idle.entry());
    return asOwner(
        "resolve",
        "resolved",
        idle,
        lease ->
            apply(
                context
                    .finalCalls(lease)
                    .completion(unfinished, new Result(result, () -> result))));
  }

  /** Removes a lapsed or completed record. False if there is none, or it is running. */
  public boolean forget(String reference) {
    RecordId id = reader.id(reference);
    StoredRecord found = reader.read(id).orElse(null);
    return found != null
        && !isLiveHere(id, found)
        && logged(
            "forget",
            "forgot",
            id,
            () -> context.store().await("forget", store -> store.forget(id, found.owner())));
  }

  /**
   * Puts a summary in the place of a completed record's result.
   *
   * @param summaryOf is given the result, or nothing if only its own request can open that
   */
  public boolean erase(String reference, UnaryOperator<byte[]> summaryOf) {

    Idle idle = idle(reference);
    if (idle == null || idle.isLapsed()) {
      return false;
    }
    byte[] summary = summaryOf.apply(reader.resultOf(idle.id(), idle.entry()));
    byte[] data = context.codec().encode(idle.id(), withoutResult(idle.entry(), summary));
    return logged(
        "erase the result of",
        "erased the result of",
        idle.id(),
        () ->
            context
                .store()
                .await("rewrite", store -> store.rewrite(idle.id(), idle.found().owner(), data)));
  }

  /**
   * Gives an operation's run all its tries again, and takes back a handler's declaration of doubt.
   */
  public boolean resume(String reference) {
    Idle idle = resumable(reference);
    return idle != null
        && (requireNonNull(idle.entry().resumption()).hasInput()
            || requireNonNull(idle.entry().note()).declared())
        && asOwner("resume", "resumed", idle, lease -> letGoOn(lease, idle.entry()));
  }

  /** Settles a step that is in doubt: as done with this result, or as not done if that is null. */
  public boolean settleStep(String reference, String step, byte @Nullable [] result) {
    Idle idle = resumable(reference);
    if (idle == null || !isOpenToOperator(reader.stepsOf(idle.id(), idle.entry()).get(step))) {
      return false;
    }
    StepEntry settled =
        result == null
            ? notDone(idle, step)
            : context.codec().seals().done(idle.id(), step, result).as(StepEntry.State.RESOLVED);
    String what =
        " the step " + LogText.quoted(step) + (result == null ? " as not done in" : " as done in");
    return asOwner(
        "settle" + what,
        "settled" + what,
        idle,
        lease -> addStep(lease, idle.entry(), settled, steps -> isOpenToOperator(steps.get(step))));
  }

  /**
   * Has a run undo what it did, and end with a {@link RunCancelledException}. False while a step is
   * unsettled.
   */
  public boolean cancel(String reference) {
    Idle idle = resumable(reference);
    if (idle == null
        || requireNonNull(idle.entry().resumption()).kind() != Resumption.Kind.MARKED) {
      return false;
    }
    StepEntry undoing =
        new Undoing(StoredException.of(new RunCancelledException()).encode(), null)
            .toEntry(context.codec().seals(), idle.id());
    Predicate<Map<String, StepEntry>> may =
        steps ->
            !steps.containsKey(StepEntry.UNDOING)
                && steps.values().stream().noneMatch(StepEntry::isUnsettled);
    return may.test(reader.stepsOf(idle.id(), idle.entry()))
        && asOwner(
            "cancel", "cancelled", idle, lease -> addStep(lease, idle.entry(), undoing, may));
  }

  /** A step that holds up the undoing stays given up, so that the run takes the same way again. */
  private StepEntry notDone(Idle idle, String step) {
    Setback setback = requireNonNull(idle.entry().resumption()).setback();
    StepEntry had = requireNonNull(reader.stepsOf(idle.id(), idle.entry()).get(step));
    return setback != null
            && setback.reason() == Setback.Reason.BLOCKS_UNDO
            && had.state() == StepEntry.State.GIVEN_UP
        ? had.as(StepEntry.State.REFUSED)
        : StepEntry.mark(step, StepEntry.State.NOT_DONE);
  }

  /** A stored 5xx keeps its note, and so stays in doubt. */
  static Entry withoutResult(Entry opened, byte[] summary) {
    RunNote.StoredError error = opened.error();
    if (error == null) {
      return opened.with(new Entry.Finished(summary, false));
    }
    var dropped = new RunNote.StoredError(error.at(), error.retention(), error.summary(), true);
    return opened
        .with(new Entry.Finished(error.summary(), false))
        .noted(requireNonNull(opened.note()).with(dropped));
  }

  /** A frozen owner may have written the step's result since it was read, so it is read again. */
  private boolean addStep(
      Lease lease, Entry entry, StepEntry settled, Predicate<Map<String, StepEntry>> may) {
    SortedMap<Integer, byte[]> steps =
        Stages.result(
            Resume.logOf(context, Scheduler.BLOCKING, lease, requireNonNull(entry.resumption())));
    boolean added =
        may.test(StepEntry.latest(steps.values()))
            && context
                .store()
                .await(
                    "step",
                    store ->
                        store.appendStep(
                            lease, steps.isEmpty() ? 0 : steps.lastKey() + 1, settled.encode()));
    return letGoOn(lease, entry) && added;
  }

  private boolean letGoOn(Lease lease, Entry entry) {
    Resumption was = requireNonNull(entry.resumption());
    Resumption now = was.next(0, was.hasInput() ? Duration.ZERO : null);
    return apply(
        context
            .finalCalls(lease)
            .abandonment(entry.noted(requireNonNull(entry.note()).declared(false).with(now))));
  }

  /**
   * Takes a record over for a change that ends the hold again. If that fails, the record is put
   * back.
   */
  private boolean asOwner(String verb, String pastTense, Idle idle, Predicate<Lease> change) {
    Entry entry = idle.entry();
    Duration keep = entry.note() != null ? entry.note().keep() : entry.unfinished().retention();
    Lease lease = context.newLease(idle.id(), leaseDuration, keep);
    var takeOver = new TakeOver(context, Scheduler.BLOCKING, lease);
    Supplier<CompletableFuture<Boolean>> take =
        () ->
            idle.isLapsed()
                ? takeOver.ofLapsed(idle.found(), context.codec().encode(idle.id(), entry), entry)
                : takeOver.ofStoredError(idle.found(), entry);
    return logged(
        verb,
        pastTense,
        idle.id(),
        () -> {
          if (!Stages.result(take.get())) {
            return false;
          }
          try {
            return change.test(lease);
          } catch (StoreException e) {
            context
                .backlog()
                .add(
                    lease,
                    idle.isLapsed()
                        ? context.finalCalls(lease).abandonment(entry)
                        : takeOver.storingAgain(entry));
            throw e;
          }
        });
  }

  private boolean apply(Backlog.FinalCall call) {
    return context.store().await(call.operation(), call.command());
  }

  private boolean logged(String verb, String pastTense, RecordId id, BooleanSupplier change) {
    try {
      boolean made = change.getAsBoolean();
      if (made) {
        log.warn(
            "An operator {} the record with reference {}, by {}", pastTense, id.reference(), who);
        onChange.run();
      }
      return made;
    } catch (StoreException e) {
      log.warn(
          "An operator tried to {} the record with reference {}, which may have taken effect, by"
              + " {}",
          verb,
          id.reference(),
          who);
      throw e;
    }
  }

  private @Nullable Idle resumable(String reference) {
    Idle idle = idle(reference);
    return idle != null && idle.entry().resumption() != null ? idle : null;
  }

  private @Nullable Idle idle(String reference) {
    RecordId id = reader.id(reference);
    StoredRecord found = reader.read(id).orElse(null);
    return found == null || found.state() == StoredRecord.State.RUNNING || isLiveHere(id, found)
        ? null
        : new Idle(id, found, reader.entryOf(id, found));
  }

  private boolean isLiveHere(RecordId id, StoredRecord found) {
    return found.state() != StoredRecord.State.COMPLETED && context.isAtWorkOn(id, found);
  }

  /** A step that is in doubt, or whose result an operator may have mistyped. */
  private static boolean isOpenToOperator(@Nullable StepEntry step) {
    return step != null && step.isStep() && step.state() != StepEntry.State.DONE;
  }
}
