package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Outline;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.internal.run.RunStatus;
import dev.semel.store.ListPosition;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows records to an operator: one by its reference, or the unsettled ones page by page. */
record RecordReader(EngineContext context, String namespace) {
  private static final int LARGEST_PAGE = 1000;
  private static final Pattern REFERENCE = Pattern.compile("[\\w-]{43}");
  private static final Pattern POSITION = Pattern.compile("(\\d{1,15})\\.(" + REFERENCE + ")");

  /** A long page is read in parts. */
  private static final int PART = 100;

  private record Page(List<RecordStatus> records, Optional<String> next) implements RecordPage {}

  /** The status is empty if the run has gone since it was listed. */
  private record Line(UnsettledRun run, Optional<Supplier<RunStatus>> status) {}

  RecordId id(String reference) {
    if (!REFERENCE.matcher(reference.strip()).matches()) {
      throw new IllegalArgumentException("A reference is 43 letters, digits, '-' and '_'");
    }
    return new RecordId(namespace, reference.strip());
  }

  Optional<StoredRecord> read(RecordId id) {
    return context.store().await("find", store -> store.find(id));
  }

  /** The entry with its note. A result under an unknown encryption key counts as having none. */
  Entry entryOf(RecordId id, StoredRecord found) {
    Entry entry = context.codec().decode(found.data());
    try {
      return HandOver.unparked(context.codec().opened(id, entry));
    } catch (StoreException unreadable) {
      return entry;
    }
  }

  /** Nothing if the result needs its request as the dictionary, or is under an unknown key. */
  byte[] resultOf(RecordId id, Entry finished) {
    try {
      return context.codec().unpack(id, finished, Fingerprint.ANY).bytes();
    } catch (StoreException unreadable) {
      return new byte[0];
    }
  }

  RunStatus statusOf(RecordId id, StoredRecord found) {
    return askForStatus(id, found).get();
  }

  private Supplier<RunStatus> askForStatus(RecordId id, StoredRecord found) {
    Entry entry = entryOf(id, found);
    return askForStatus(id, HandOver.stateOf(found, entry), entry);
  }

  /** Sends the read of the run's steps without their results, which the supplier waits for. */
  private Supplier<RunStatus> askForStatus(RecordId id, StoredRecord.State state, Entry entry) {
    Entry outline = entry.outlined();
    Supplier<Collection<StepHead>> heads =
        askForLog(entry, store -> store.stepHeads(id), StepHead::of);
    return () ->
        RunStatus.of(
            id,
            state,
            outline,
            StepEntry.latestOf(heads.get().stream().map(StepEntry::decodeHead).toList()).values());
  }

  Map<String, StepEntry> stepsOf(RecordId id, Entry entry) {
    return StepEntry.latest(askForLog(entry, store -> store.steps(id), data -> data).get());
  }

  /** With the step that the store may lack. */
  private <T> Supplier<Collection<T>> askForLog(
      Entry entry, StoreCalls.Command<SortedMap<Integer, T>> read, Function<byte[], T> asRead) {
    Resumption resumption = entry.resumption();
    if (resumption == null) {
      return List::of;
    }
    Resumption.Unconfirmed last = resumption.unconfirmed();
    SortedMap<Integer, T> log =
        new TreeMap<>(last == null ? Map.of() : Map.of(last.number(), asRead.apply(last.data())));
    CompletableFuture<SortedMap<Integer, T>> sent = context.store().start(read);
    return () -> {
      log.putAll(context.store().await("steps", store -> sent));
      return log.values();
    };
  }

  /** A page of the runs that the filter takes. It is full unless it is the last. */
  RecordPage page(@Nullable String after, int limit, Predicate<RecordStatus> filter) {
    if (limit < 1 || limit > LARGEST_PAGE) {
      throw new IllegalArgumentException("A page's limit is from 1 to " + LARGEST_PAGE);
    }

    List<RecordStatus> records = new ArrayList<>();
    ListPosition position = after == null || after.isBlank() ? null : positionOf(after.strip());
    List<UnsettledRun> part;
    do {
      ListPosition from = position;
      part = context.store().await("list", store -> store.page(namespace, from, PART));
      // All of a part's steps are asked for at once, which spares a search a wait for each run.
      List<Line> lines = part.stream().map(this::lineOf).toList();
      for (Line line : lines) {
        UnsettledRun run = line.run();
        RunStatus status =
            line.status()
                .map(its -> orUnreadable(run, its).listed(run.startedAt()).seen(run.record()))
                .orElse(null);
        if (status != null && filter.test(status)) {
          if (records.size() == limit) {
            return new Page(records, Optional.of(textOf(requireNonNull(position))));
          }
          records.add(status);
        }
        position = new ListPosition(requireNonNull(run.startedAt()), run.id().reference());
      }
    } while (part.size() == PART);
    return new Page(records, Optional.empty());
  }

  private Line lineOf(UnsettledRun run) {
    try {
      return new Line(run, askForBriefStatus(run));
    } catch (StoreException e) {
      RunStatus status = unreadable(run, e);
      return new Line(run, Optional.of(() -> status));
    }
  }

  private static RunStatus orUnreadable(UnsettledRun run, Supplier<RunStatus> status) {
    try {
      return status.get();
    } catch (StoreException e) {
      return unreadable(run, e);
    }
  }

  private static RunStatus unreadable(UnsettledRun run, StoreException failure) {
    if (failure.kind() != StoreException.Kind.UNREADABLE) {
      throw failure;
    }
    return RunStatus.unreadable(run.id(), run.record().state(), failure);
  }

  /**
   * Loads a large record only if its head does not say why it is listed, as that of a 5xx does not.
   */
  private Optional<Supplier<RunStatus>> askForBriefStatus(UnsettledRun run) {
    var listed = new ListedRecords(context);
    Outline outline = listed.fullOutlineOf(run);
    return outline != null
        ? Optional.of(askForStatus(run.id(), run.record().state(), outline.entry()))
        : listed.whole(run).map(found -> askForStatus(run.id(), found));
  }

  private static String textOf(ListPosition position) {
    return position.startedAt().toEpochMilli() + "." + position.reference();
  }

  private static ListPosition positionOf(String text) {
    Matcher parts = POSITION.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("'after' must be the 'next' of an earlier page");
    }
    return new ListPosition(Instant.ofEpochMilli(Long.parseLong(parts.group(1))), parts.group(2));
  }
}
