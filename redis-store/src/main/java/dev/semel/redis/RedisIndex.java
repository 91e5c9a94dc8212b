package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.recovery.StepLog;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds and lists unsettled runs. What is true of a run stands in its own slot, where one script
 * changes it. The {@link Journal} and the {@link UnsettledList} only point there.
 */
final class RedisIndex implements RunIndex {
  /** After this time a sweep finishes a listing that its node has not. */
  private static final long LISTING_MILLIS = 5000;

  private final SharedClock clock = new SharedClock();
  private final UnsettledList list = new UnsettledList(clock);
  private final Map<String, Sweep> sweeps = new ConcurrentHashMap<>();
  private final Commands commands;
  private final Claims claims;
  private final Rights rights;
  private final Journal journal;
  private final Transitions transitions;
  private final StepLog steps;

  RedisIndex(Server server, Commands commands, Claims claims) {
    this.commands = commands;
    this.claims = claims;
    rights = new Rights(server.name());
    journal = new Journal(server.isCluster(), clock, rights);
    transitions = new Transitions(journal, list, rights, server);
    steps = new RedisSteps(commands, transitions, rights);
  }

  Transitions transitions() {
    return transitions;
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    Request<StoredRecord> write =
        rights.areLacking() && !resumable
            ? claims.of(lease, resultRetention, data)
            : claims.ofRun(lease, resultRetention, resumable, data);
    Request<StoredRecord> claim = transitions.claim(journal.before(write, lease), lease);
    return commands.send(resumable ? rights.require(lease.id().namespace(), claim) : claim);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    byte[] value = Layout.abandoned(lease, data);
    return endListed(
        lease,
        now -> transitions.end("abandon", lease, value, note(Note.LAPSED, lease, listing, now)),
        transitions.abandon(lease, data));
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    byte[] value = Layout.completed(lease, data);
    Duration unlisted = listing.delay().isZero() ? lease.retention() : listing.delay();
    return endListed(
        lease,
        now -> transitions.end("complete", lease, value, note(Note.IN_DOUBT, lease, listing, now)),
        transitions.complete(
            new Lease(lease.id(), lease.owner(), lease.duration(), unlisted), data));
  }

  @Override
  public CompletableFuture<List<Run>> lost(String namespace, int limit) {
    return sweeps
        .computeIfAbsent(namespace, name -> new Sweep(commands, journal, list, name))
        .lost(rights.watch(namespace, clock.set(namespace)), limit);
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return withRights(
        id.namespace(),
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

  @Override
  public CompletableFuture<List<Run>> due(String namespace, Set<String> queues, int limit) {
    return withRights(
        namespace,
        Request.all(queues.stream().map(queue -> list.due(namespace, queue, limit)).toList())
            .map(all -> all.stream().flatMap(List::stream).toList()));
  }

  @Override
  public CompletableFuture<List<Run>> page(String namespace, @Nullable Position after, int limit) {
    return withRights(namespace, list.page(namespace, after, limit));
  }

  @Override
  public CompletableFuture<Totals> totals(String namespace) {
    return withRights(namespace, list.totals(namespace));
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return commands.send(transitions.takeOver("reopen", lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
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

  @Override
  public StepLog steps() {
    return steps;
  }

  static Script onRun(String operation, RecordId id, long owner, byte[]... values) {
    return Script.of(Lua.RUN, operation, Layout.runKeys(id, owner), owner, Duration.ZERO, values);
  }

  private CompletableFuture<Boolean> endListed(
      Lease lease, Function<Long, Request<Script.Reply>> end, Request<Boolean> withoutRights) {
    return commands.send(
        journal
            .add(lease.id(), lease.owner(), LISTING_MILLIS)
            .then(
                entry ->
                    entry.isEmpty()
                        ? withoutRights
                        : end.apply(clock.millis())
                            .then(
                                reply ->
                                    listed(lease.id(), reply, entry)
                                        .then(done -> ended(lease, reply.isYes())))));
  }

  private Request<Boolean> ended(Lease lease, boolean answer) {
    return (connection, caller) -> {
      journal.ended(connection, lease.id(), lease.owner());
      return completedFuture(answer);
    };
  }

  /** Has the list follow the note. If it cannot, the entry stays for a sweep. */
  private Request<Boolean> listed(RecordId id, Script.Reply reply, Optional<JournalEntry> entry) {
    return list.follow(id, reply.formerNote())
        .<Boolean>then(
            done ->
                (connection, caller) -> {
                  entry.ifPresent(written -> journal.discard(connection, written));
                  return completedFuture(true);
                })
        .orElse(failure -> true, false);
  }

  private static Note note(char kind, Lease lease, Listing listing, long now) {
    return Note.of(kind, lease.owner(), listing, now, now);
  }

  private <T> CompletableFuture<T> withRights(String namespace, Request<T> request) {
    return commands.send(rights.watch(namespace, request));
  }
}
