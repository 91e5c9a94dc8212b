package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds and lists unsettled runs. What is true of a run stands in its own slot, where one script
 * changes it. The {@link Journal} and the {@link UnsettledList} only point there.
 */
final class RedisIndex {
  /** After this time a sweep finishes a listing that its node has not. */
  private static final long LISTING_MILLIS = 5000;

  private final SharedClock clock = new SharedClock();
  private final UnsettledList list = new UnsettledList(clock);
  private final Map<String, Sweep> sweeps = new ConcurrentHashMap<>();
  private final Commands commands;
  private final Claims claims = new Claims();
  private final Journal journal;
  private final Transitions transitions;

  RedisIndex(Server server, Commands commands) {
    this.commands = commands;

    journal = new Journal(server.isCluster(), clock);
    transitions = new Transitions(claims, journal, list, server);
  }

  Transitions transitions() {
    return transitions;
  }

  boolean isOwnRun(Lease lease) {
    return journal.isOwnRun(lease);
  }

  CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    // A lock is never lost, and so needs no entry in the journal.
    Request<StoredRecord> write =
        lease.retention().isZero()
            ? claims.ofLock(lease, data)
            : journal.before(
                claims.ofRun(lease, resultRetention, resumable, data),
                lease,
                Claims.isBare(lease, resultRetention, resumable));
    return commands.send(transitions.claim(write, lease));
  }

  CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return endListed("abandon", lease, Layout.abandoned(lease, data), Note.LAPSED, listing);
  }

  CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return endListed("complete", lease, Layout.completed(lease, data), Note.IN_DOUBT, listing);
  }

  CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return sweeps
        .computeIfAbsent(namespace, name -> new Sweep(commands, journal, list, name))
        .lost(clock.set(namespace), limit);
  }

  CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return commands.send(
        journal
            .add(id, owner, LISTING_MILLIS)
            .then(
                entry -> {
                  long now = clock.millis();
                  byte[] note = Note.of(Note.LAPSED, owner, listing, now, 0).bytes();
                  return onRun("enlist", id, owner, note, Lua.number(now))
                      .then(reply -> listed(id, reply, entry).map(done -> reply.isYes()));
                }));
  }

  CompletableFuture<List<UnsettledRun>> due(String namespace, Set<String> queues, int limit) {
    return commands.send(
        Request.all(queues.stream().map(queue -> list.due(namespace, queue, limit)).toList())
            .map(all -> all.stream().flatMap(List::stream).toList()));
  }

  CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return commands.send(list.page(namespace, after, limit));
  }

  CompletableFuture<ListTotals> totals(String namespace) {
    return commands.send(list.totals(namespace));
  }

  CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return commands.send(transitions.takeOver("reopen", lease, previousOwner, data));
  }

  CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    var lease = new Lease(id, owner, Duration.ZERO, Duration.ZERO);
    byte[] value = Layout.completed(lease, data);
    return commands.send(
        transitions
            .confirmed(
                onRun("rewrite", id, owner, value),
                Layout.ending(lease, value),
                Script.Reply::isYes)
            .then(reply -> transitions.followed(id, reply)));
  }

  static Script onRun(String operation, RecordId id, long owner, byte[]... values) {
    return Script.of(Lua.RUN, operation, Layout.runKeys(id, owner), owner, Duration.ZERO, values);
  }

  private CompletableFuture<Boolean> endListed(
      String operation, Lease lease, byte[] value, char kind, Listing listing) {
    return commands.send(
        journal
            .add(lease.id(), lease.owner(), LISTING_MILLIS)
            .then(
                entry -> {
                  long now = clock.millis();
                  return transitions
                      .endListed(
                          operation, lease, value, Note.of(kind, lease.owner(), listing, now, now))
                      .then(
                          reply ->
                              listed(lease.id(), reply, entry)
                                  .then(done -> ended(lease, reply.isYes())));
                }));
  }

  private Request<Boolean> ended(Lease lease, boolean answer) {
    return (connection, caller) -> {
      journal.ended(connection, lease.id(), lease.owner());
      return completedFuture(answer);
    };
  }

  /** Has the list follow the note. If it cannot, the entry stays for a sweep. */
  private Request<Boolean> listed(RecordId id, Script.Reply reply, JournalEntry entry) {
    return list.follow(id, reply.formerNote())
        .<Boolean>then(
            done ->
                (connection, caller) -> {
                  journal.discard(connection, entry);
                  return completedFuture(true);
                })
        .orElse(failure -> true, false);
  }
}
