package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import io.lettuce.core.protocol.RedisCommand;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * The runs that a sweep must look at, each with the time to look. An entry is written before the
 * write that it stands for, so no crash between the two hides a run. It proves nothing: the record
 * decides. Its writer removes it when the run has ended, and a sweep removes those that are left.
 */
final class Journal {
  /** After this time a run's entry is left to the sweeps, in case the run never ends. */
  private static final long MEMORY_MILLIS = 600_000;

  private record Holder(RecordId id, long owner) {}

  /** A run is {@code bare} if its claim wrote no key beside the record. */
  private record Kept(JournalEntry entry, long since, boolean bare) {}

  private final Map<String, JournalWriter> writers = new ConcurrentHashMap<>();
  private final Map<Holder, Kept> ofOwnRuns = new ConcurrentHashMap<>();
  private final AtomicInteger serials = new AtomicInteger();
  private final JournalKeys keys;
  private final SharedClock clock;

  Journal(boolean isCluster, SharedClock clock) {
    keys = new JournalKeys(isCluster);
    this.clock = clock;
  }

  /** The claim behind its entry, in one round trip. It is won only when both have landed. */
  Request<StoredRecord> before(Request<StoredRecord> claim, Lease lease, boolean bare) {
    return (connection, caller) -> {
      JournalKeys.Choice choice = keys.choose(connection, lease.id());
      var entry =
          new JournalEntry(choice.journal(), lease.id(), lease.owner(), serials.incrementAndGet());
      long leaseEnd = clock.millis() + lease.duration().toMillis();
      var added = new CompletableFuture<Boolean>();
      Consumer<List<RedisCommand<byte[], byte[], ?>>> behindEntry =
          next -> {
            var unused =
                writer(entry)
                    .add(connection, entry.member(), leaseEnd, next)
                    .whenComplete((count, failure) -> added.complete(failure == null));
          };
      CompletionStage<StoredRecord> claimed;
      if (choice.isNear() && claim instanceof Claims.Plain plain) {
        claimed = plain.sendThrough(behindEntry, connection, caller);
      } else {
        behindEntry.accept(List.of());
        claimed =
            (choice.isNear() ? completedFuture(true) : added)
                .thenCompose(
                    turn ->
                        caller.isDone()
                            ? failedFuture(Failures.nobodyWaits())
                            : claim.sendOn(connection, caller));
      }
      return claimed.thenCompose(
          found -> {
            if (found.owner() != lease.owner()) {
              discard(connection, entry);
              return completedFuture(found);
            }
            keep(entry, bare);
            // A sweep that came between the entry and a very slow claim has removed the entry.
            return added.thenCompose(
                landed ->
                    landed && clock.millis() < leaseEnd
                        ? completedFuture(found)
                        : addAfter(found, entry, leaseEnd, connection, caller));
          });
    };
  }

  /** Adds an entry, even on a full server. */
  Request<JournalEntry> add(RecordId id, long owner, long delayMillis) {
    return add(id, owner, serials.incrementAndGet(), delayMillis);
  }

  /** The same with an entry that is one and the same for all nodes, however often they add it. */
  Request<JournalEntry> addOnce(RecordId id, long owner, long delayMillis) {
    return add(id, owner, 0, delayMillis);
  }

  /** Remembers the entry of a run that this node has, for {@link #ended}. */
  void keep(JournalEntry entry, boolean bare) {
    ofOwnRuns.put(new Holder(entry.id(), entry.owner()), new Kept(entry, clock.millis(), bare));
  }

  /**
   * Whether the run has no keys beside its record: it has no steps, and is too young to have been
   * listed as lost. If that changes while its completion is on the way, a sweep tidies up.
   */
  boolean isBare(Lease lease) {
    Kept kept = ofOwnRuns.get(new Holder(lease.id(), lease.owner()));
    return kept != null
        && kept.bare()
        && clock.millis() - kept.since() < lease.duration().toMillis() / 3;
  }

  /** Whether this node has claimed the record or taken it over, and not long ago. */
  boolean isOwnRun(Lease lease) {
    return ofOwnRuns.containsKey(new Holder(lease.id(), lease.owner()));
  }

  /** The owner's run needs no more looking at. */
  void ended(Connection connection, RecordId id, long owner) {
    Kept kept = ofOwnRuns.remove(new Holder(id, owner));
    if (kept != null) {
      discard(connection, kept.entry());
    }
  }

  /** Removes an entry soon, together with others. */
  void discard(Connection connection, JournalEntry entry) {
    writer(entry).remove(connection, entry.member());
  }

  Request<Boolean> remove(JournalEntry entry) {
    return (connection, caller) ->
        connection.commands().zrem(entry.key(), entry.member()).thenApply(count -> true);
  }

  Request<Boolean> postpone(JournalEntry entry, long delayMillis) {
    return write("postpone", entry, clock.millis() + delayMillis);
  }

  /** Every journal. Sweeps also take over the entries of this node's old runs from here on. */
  List<String> keysToSweep(String namespace) {
    long now = clock.millis();
    ofOwnRuns.values().removeIf(kept -> now - kept.since() > MEMORY_MILLIS);
    return keys.all(namespace);
  }

  /** Up to {@code limit} entries whose time has come. */
  Request<List<JournalEntry>> due(String namespace, String journal, int limit) {
    return SortedSets.until(Lua.text(journal), clock.millis(), 0, limit)
        .map(all -> all.stream().map(one -> JournalEntry.read(journal, namespace, one)).toList());
  }

  private Request<JournalEntry> add(RecordId id, long owner, int serial, long delay) {
    return (connection, caller) -> {
      var entry = new JournalEntry(keys.choose(connection, id).journal(), id, owner, serial);
      return write("add", entry, clock.millis() + delay)
          .map(added -> entry)
          .sendOn(connection, caller);
    };
  }

  /** The claim has landed, so no failure here may pass for a refusal of it. */
  private CompletionStage<StoredRecord> addAfter(
      StoredRecord won, JournalEntry entry, long time, Connection connection, Future<?> caller) {
    return write("add", entry, time)
        .sendOn(connection, caller)
        .handle(
            (added, failure) -> {
              if (failure == null) {
                return won;
              }
              throw new StoreException(
                  StoreException.Kind.UNSURE,
                  "Redis has the claim, but not its entry in the journal: "
                      + Failures.reason(failure),
                  failure);
            });
  }

  private static Request<Boolean> write(String operation, JournalEntry entry, long time) {
    return SortedSets.call(
            entry.key(),
            Lua.text(operation),
            Lua.number(time),
            entry.member(),
            Lua.number(JournalWriter.LIFE.toMillis()))
        .map(done -> true);
  }

  private JournalWriter writer(JournalEntry entry) {
    return writers.computeIfAbsent(entry.journal(), JournalWriter::new);
  }
}
