package dev.semel.redis;

import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One search of a journal. It puts off the runs that go on, and removes those that are over. */
final class LostRuns {
  private static final int PORTION = 100;
  private static final int MOST_READS = 20;

  /** Room in one read for entries that turn out not to be lost. */
  private static final int SPARE = 400;

  private final Map<RecordId, UnsettledRun> lost = new LinkedHashMap<>();
  private final Journal journal;
  private final UnsettledList list;
  private final String namespace;
  private final String key;
  private final int limit;

  LostRuns(Journal journal, UnsettledList list, String namespace, String key, int limit) {
    this.key = key;
    this.journal = journal;
    this.list = list;
    this.namespace = namespace;
    this.limit = limit;
  }

  Request<List<UnsettledRun>> search() {
    return read(MOST_READS).map(done -> lost.values().stream().limit(limit).toList());
  }

  private Request<Boolean> read(int reads) {
    return journal
        .due(namespace, key, limit + SPARE)
        .then(entries -> reviewAll(entries).map(done -> entries.size() == limit + SPARE))
        .then(
            more ->
                more && lost.size() < limit && reads > 1 ? read(reads - 1) : Request.answer(true));
  }

  private Request<Boolean> reviewAll(List<JournalEntry> entries) {
    if (entries.isEmpty() || lost.size() >= limit) {
      return Request.answer(true);
    }
    int end = Math.min(entries.size(), PORTION);
    return Request.all(entries.subList(0, end).stream().map(this::review).toList())
        .then(
            found -> {
              found.forEach(one -> one.ifPresent(run -> lost.put(run.id(), run)));
              return reviewAll(entries.subList(end, entries.size()));
            });
  }

  private Request<Optional<UnsettledRun>> review(JournalEntry entry) {
    return Finding.of(entry.id())
        .then(found -> judge(entry, found))
        .orElse(Failures::isSlotMoving, Optional.empty());
  }

  private Request<Optional<UnsettledRun>> judge(JournalEntry entry, Finding found) {
    StoredRecord record = found.record();
    if (record != null && found.isLost() && record.owner() == entry.owner()) {
      return Request.answer(Optional.of(new UnsettledRun(entry.id(), record, null)));
    }
    Request<Boolean> next =
        record != null && found.isRunning() && record.owner() == entry.owner()
            ? journal.postpone(entry, found.leaseLeft())
            : list.follow(entry.id(), null, found).then(listed -> journal.remove(entry));
    return next.map(done -> Optional.empty());
  }
}
