package dev.semel.memory;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.NodeClock;
import dev.semel.store.ListPosition;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The listed records, in the order of their start and of their follow-ups. Its callers lock each
 * record.
 */
final class RunList {
  private static final Comparator<Line> BY_START =
      Comparator.comparing((Line line) -> line.id().namespace())
          .thenComparing(Line::startedAt)
          .thenComparing(line -> line.id().reference());

  private final Map<RecordId, Line> lines = new ConcurrentHashMap<>();
  private final NavigableSet<Line> byStart = new ConcurrentSkipListSet<>(BY_START);
  private final Map<String, NavigableSet<Line>> queues = new ConcurrentHashMap<>();

  private final NodeClock clock;

  /**
   * One listed record.
   *
   * @param owner under whom it was last enlisted
   * @param dueAt by {@link NodeClock#nanos}, if it has a queue
   */
  record Line(RecordId id, long owner, Instant startedAt, @Nullable String queue, long dueAt) {}

  RunList(NodeClock clock) {
    this.clock = clock;
  }

  boolean has(RecordId id, long owner) {
    Line line = lines.get(id);
    return line != null && line.owner() == owner;
  }

  void put(RecordId id, long owner, Listing listing, Instant leaseEnd) {
    Line before = lines.get(id);
    Instant startedAt =
        before != null
            ? before.startedAt()
            : requireNonNullElse(listing.startedAt(), leaseEnd).truncatedTo(ChronoUnit.MILLIS);
    var line =
        new Line(id, owner, startedAt, listing.queue(), clock.nanos() + listing.delay().toNanos());
    dropFollowUp(id);
    lines.put(id, line);
    byStart.add(line);
    if (line.queue() != null) {
      queueOf(id.namespace(), line.queue()).add(line);
    }
  }

  void dropFollowUp(RecordId id) {
    Line line = lines.get(id);
    if (line != null && line.queue() != null) {
      queueOf(id.namespace(), line.queue()).remove(line);
    }
  }

  void remove(RecordId id) {
    dropFollowUp(id);
    Line line = lines.remove(id);
    if (line != null) {
      byStart.remove(line);
    }
  }

  Stream<Line> after(String namespace, @Nullable ListPosition position) {
    ListPosition from = requireNonNullElse(position, new ListPosition(Instant.MIN, ""));
    return byStart
        .tailSet(
            new Line(new RecordId(namespace, from.reference()), 0, from.startedAt(), null, 0),
            false)
        .stream()
        .takeWhile(line -> line.id().namespace().equals(namespace));
  }

  Stream<Line> due(String namespace, String queue) {
    long now = clock.nanos();
    return queueOf(namespace, queue).stream().takeWhile(line -> now - line.dueAt() >= 0);
  }

  private NavigableSet<Line> queueOf(String namespace, String queue) {
    return queues.computeIfAbsent(
        namespace + " " + queue,
        any ->
            new ConcurrentSkipListSet<>(
                Comparator.comparingLong(Line::dueAt).thenComparing(BY_START)));
  }
}
