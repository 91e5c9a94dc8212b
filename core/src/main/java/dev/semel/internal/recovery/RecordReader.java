package dev.semel.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.semel.RecordPage;
import dev.semel.RecordStatus;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.HandOver;
import dev.semel.internal.run.RunStatus;
import dev.semel.store.ListPosition;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows records to an operator: one by its reference, or the unsettled ones page by page. */
record RecordReader(EngineContext context, String namespace) {
  private static final int LARGEST_PAGE = 1000;
  private static final Pattern REFERENCE = Pattern.compile("[\\w-]{43}");
  private static final Pattern POSITION = Pattern.compile("(\\d{1,15})\\.(" + REFERENCE + ")");

  /** Records can be large, so a long page is read in parts. */
  private static final int PART = 100;

  private record Page(List<RecordStatus> records, Optional<String> next) implements RecordPage {}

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
    Entry entry = entryOf(id, found);
    return RunStatus.of(id, HandOver.stateOf(found, entry), entry, stepsOf(id, entry).values());
  }

  Map<String, StepEntry> stepsOf(RecordId id, Entry entry) {
    Resumption resumption = entry.resumption();
    if (resumption == null) {
      return Map.of();
    }
    SortedMap<Integer, byte[]> read = context.store().await("steps", store -> store.steps(id));
    SortedMap<Integer, byte[]> log = new TreeMap<>(read);
    if (resumption.unconfirmed() != null) {
      log.putIfAbsent(resumption.unconfirmed().number(), resumption.unconfirmed().data());
    }
    return StepEntry.latest(log.values());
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
      for (UnsettledRun run : part) {
        RunStatus status = lineOf(run).seen(run.record());
        if (filter.test(status)) {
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

  private RunStatus lineOf(UnsettledRun run) {
    try {
      return statusOf(run.id(), run.record()).listed(run.startedAt());
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.UNREADABLE) {
        throw e;
      }
      return RunStatus.unreadable(run.id(), run.record().state(), e).listed(run.startedAt());
    }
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
