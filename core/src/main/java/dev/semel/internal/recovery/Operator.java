package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.RunCancelledException;
import dev.semel.internal.LogText;
import dev.semel.internal.json.StoredException;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Setback;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.record.Undoing;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.RunStatus;
import dev.semel.store.ListTotals;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a person may do to a record, and why not. Each change is logged with who made it. {@link
 * Idle} carries it out.
 */
public final class Operator {
  private static final Logger log = LoggerFactory.getLogger(Operator.class);
  private static final String SETTLED = "The run is settled.";
  private static final String NO_STEPS = "The run has no steps to go on with.";

  /** The words of the log for two changes that have a rule of their own. */
  private static final String FORGOT = "forgot";

  private static final String CANCELLED = "cancelled";

  private final RecordReader reader;
  private final EngineContext context;
  private final Runnable onChange;
  private final Terms terms;

  /**
   * Who makes the changes, which version of a record they hold for, and who hears why one is
   * refused.
   */
  private record Terms(String who, @Nullable String version, Consumer<String> onRefusal) {}

  public Operator(EngineContext context, String namespace, Runnable onChange) {
    this(
        new RecordReader(context, namespace),
        onChange,
        new Terms("the application's own code", null, reason -> {}));
  }

  private Operator(RecordReader reader, Runnable onChange, Terms terms) {
    this.reader = reader;
    context = reader.context();
    this.onChange = onChange;
    this.terms = terms;
  }

  public Operator by(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("Name who makes the change");
    }
    return new Operator(
        reader, onChange, new Terms(LogText.quoted(name), terms.version(), terms.onRefusal()));
  }

  public Operator asSeen(String version) {
    return new Operator(
        reader, onChange, new Terms(terms.who(), Search.bare(version), terms.onRefusal()));
  }

  public Operator onRefusal(Consumer<String> reason) {
    return new Operator(reader, onChange, new Terms(terms.who(), terms.version(), reason));
  }

  public String namespace() {
    return reader.namespace();
  }

  public Optional<RecordStatus> find(String reference) {
    RecordId id = reader.id(Search.bare(reference));
    return reader.read(id).map(found -> reader.statusOf(id, found).seen(found));
  }

  public RecordPage unsettled(@Nullable String after, int limit, Predicate<RecordStatus> filter) {
    return reader.page(after, limit, filter);
  }

  public ListTotals totals() {
    return context.store().await("count", store -> store.totals(reader.namespace()));
  }

  /** The stored form of the result that an operator has given a record. */
  public Optional<byte[]> resolution(String reference) {
    RecordId id = reader.id(Search.bare(reference));
    return reader
        .read(id)
        .map(found -> reader.entryOf(id, found))
        .filter(entry -> entry.isResolution() && entry.isWhole())
        .map(entry -> reader.resultOf(id, entry));
  }

  /**
   * Throws {@link IllegalArgumentException} if this node has the operation, and the JSON is no
   * result of it.
   */
  public void requireResultOf(String operation, byte[] json) {
    context.extensions().resultChecks.getOrDefault(operation, any -> {}).accept(json);
  }

  /**
   * Only somebody who has seen a resolution may replace it, or the later of two operators would win
   * unawares.
   */
  public boolean resolve(String reference, byte[] result) {
    return change(
        reference,
        "resolved",
        idle ->
            idle.isUnsettled() || (idle.entry().isResolution() && terms.version() != null)
                ? null
                : standing(idle)
                    + (idle.entry().isResolution()
                        ? " To correct that, send its present version too."
                        : ""),
        idle -> idle.resolve(result));
  }

  public boolean forget(String reference, boolean evenIfSettled) {
    return change(
        reference,
        FORGOT,
        idle ->
            idle.isUnsettled() || evenIfSettled
                ? null
                : standing(idle)
                    + " Forgetting it would have its work done again, and takes forget-settled.",
        Idle::forget);
  }

  /**
   * Puts a summary in the place of a completed record's result.
   *
   * @param summaryOf is given the result, or nothing if only its own request can open that
   */
  public boolean erase(String reference, UnaryOperator<byte[]> summaryOf) {
    return change(
        reference,
        "erased the result of",
        idle -> idle.isLapsed() ? "The run has no stored result." : null,
        idle -> idle.erase(summaryOf.apply(reader.resultOf(idle.id(), idle.entry()))));
  }

  public boolean resume(String reference) {
    return change(
        reference,
        "resumed",
        idle -> {
          Resumption resumption = idle.entry().resumption();
          if (resumption == null) {
            return idle.isUnsettled() ? NO_STEPS : SETTLED;
          }
          return resumption.hasInput() || requireNonNull(idle.entry().note()).declared()
              ? null
              : "Only its caller's retry can resume this run.";
        },
        Idle::resume);
  }

  /** Settles a step as done with this result, or as not done if that is null. */
  public boolean settleStep(String reference, String step, byte @Nullable [] result) {
    return addStep(
        reference,
        "settled the step "
            + LogText.quoted(step)
            + (result == null ? " as not done in" : " as done in"),
        steps -> {
          StepEntry had = steps.get(step);
          if (had == null || !had.isStep()) {
            return "The run has not begun a step of that name.";
          }
          return had.state() == StepEntry.State.DONE
              ? "That step is done, and has its own result."
              : null;
        },
        idle ->
            result == null
                ? notDone(idle, step)
                : context
                    .codec()
                    .seals()
                    .done(idle.id(), step, result)
                    .as(StepEntry.State.RESOLVED));
  }

  /** Has a run undo what it did, and end with a {@link RunCancelledException}. */
  public boolean cancel(String reference) {
    return addStep(
        reference,
        CANCELLED,
        steps ->
            steps.containsKey(StepEntry.UNDOING)
                ? "The run is being undone already."
                : steps.values().stream()
                    .filter(StepEntry::isUnsettled)
                    .map(
                        step ->
                            "The step "
                                + LogText.quoted(step.name())
                                + " may have taken effect. Settle it first.")
                    .findFirst()
                    .orElse(null),
        idle ->
            new Undoing(StoredException.of(new RunCancelledException()).encode(), null)
                .toEntry(context.codec().seals(), idle.id()));
  }

  /** Tells of a refusal that is the caller's own. It always gives false. */
  public boolean refuse(String reason) {
    terms.onRefusal().accept(reason);
    return false;
  }

  /** A stored error keeps its note, and so stays in doubt. */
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

  private boolean addStep(
      String reference,
      String made,
      Function<Map<String, StepEntry>, @Nullable String> whyNot,
      Function<Idle, StepEntry> entry) {
    return change(
        reference,
        made,
        idle -> {
          Resumption resumption = idle.entry().resumption();
          if (resumption == null) {
            return idle.isUnsettled() ? NO_STEPS : SETTLED;
          }
          return made.equals(CANCELLED) && resumption.kind() != Resumption.Kind.MARKED
              ? "The log of this run does not show every step that may have taken effect, so it"
                  + " cannot be undone."
              : whyNot.apply(reader.stepsOf(idle.id(), idle.entry()));
        },
        idle -> idle.addStep(entry.apply(idle), steps -> whyNot.apply(steps) == null));
  }

  /** A step that holds up the undoing stays given up, so that the run takes the same way again. */
  private StepEntry notDone(Idle idle, String step) {
    Setback setback = requireNonNull(idle.entry().resumption()).setback();
    StepEntry had =
        setback == null || setback.reason() != Setback.Reason.BLOCKS_UNDO
            ? null
            : StepEntry.latest(
                    context.store().await("steps", store -> store.steps(idle.id())).values())
                .get(step);
    return had != null && had.state() == StepEntry.State.GIVEN_UP
        ? had.as(StepEntry.State.REFUSED)
        : StepEntry.mark(step, StepEntry.State.NOT_DONE);
  }

  /** Makes a change, unless the record has a reason against it. */
  private boolean change(
      String reference,
      String made,
      Function<Idle, @Nullable String> whyNot,
      Predicate<Idle> change) {
    RecordId id = reader.id(Search.bare(reference));
    StoredRecord found = reader.read(id).orElse(null);
    if (found == null) {
      return refuse("There is no such record. It has been forgotten, or has expired.");
    }
    if (found.state() == StoredRecord.State.RUNNING
        || (found.state() == StoredRecord.State.LAPSED && context.isAtWorkOn(id, found))) {
      return refuse("A node is at work on this run, or somebody else is changing it.");
    }
    Idle idle = open(id, found, made.equals(FORGOT));
    if (terms.version() != null && !terms.version().equals(RunStatus.versionOf(found))) {
      return refuse("The record has changed since you looked at it. " + standing(idle));
    }
    String reason = whyNot.apply(idle);
    if (reason != null) {
      return refuse(reason);
    }
    return logged(id, made, () -> change.test(idle))
        || refuse("Somebody else has changed the record at the same moment.");
  }

  /** A record that cannot be read can still be forgotten. */
  private Idle open(RecordId id, StoredRecord found, boolean toForget) {
    try {
      return new Idle(context, id, found, reader.entryOf(id, found));
    } catch (StoreException unreadable) {
      if (!toForget) {
        throw unreadable;
      }
      return new Idle(
          context,
          id,
          found,
          new Entry(Fingerprint.ANY, 0, new Entry.Unfinished(Loss.SILENCE, Duration.ofDays(30))));
    }
  }

  private boolean logged(RecordId id, String made, BooleanSupplier change) {
    try {
      boolean tookEffect = change.getAsBoolean();
      if (tookEffect) {
        log.warn(
            "An operator {} the record with reference {}, by {}",
            made,
            id.reference(),
            terms.who());
        onChange.run();
      }
      return tookEffect;
    } catch (StoreException e) {
      log.warn(
          "An operator may have {} the record with reference {}, which the store did not confirm,"
              + " by {}",
          made.replace(FORGOT, "forgotten"),
          id.reference(),
          terms.who());
      throw e;
    }
  }

  private static String standing(Idle idle) {
    return idle.isUnsettled()
        ? "The run is still unsettled."
        : idle.entry().isResolution() ? "An operator has resolved it." : SETTLED;
  }
}
