package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The requests that change a record's state. Each has replicas confirm what they must, and keeps
 * the journal and the list in step.
 */
final class Transitions {
  private static final Request<Optional<Script.Reply>> NO_ANSWER = Request.answer(Optional.empty());

  private static final Request<Script.Reply> YES = Request.answer(new Script.Reply(List.of(1L)));

  private final Claims claims;
  private final Completions completions;
  private final Journal journal;
  private final UnsettledList list;

  Transitions(Claims claims, Journal journal, UnsettledList list, Server server) {
    this.claims = claims;
    this.journal = journal;
    this.list = list;

    completions = new Completions(server.isCluster());
  }

  static Request<Optional<StoredRecord>> find(RecordId id) {
    return Script.of(Lua.RECORD, "find", new byte[][] {Layout.key(id)}, 0, Duration.ZERO)
        .map(Script.Reply::record);
  }

  /** Replicas need not confirm this. If it is lost, the lease ends that much earlier. */
  static Request<Boolean> renew(Lease lease) {
    return script("renew", lease, Layout.runningTtl(lease)).map(Script.Reply::isYes);
  }

  Request<StoredRecord> claim(Request<StoredRecord> claim, Lease lease) {
    return new Confirmed<>(
        claim, Layout.ownership(lease), found -> found.owner() == lease.owner(), find(lease.id()));
  }

  Request<Boolean> complete(Lease lease, byte[] data) {
    byte[] value = Layout.completed(lease, data);
    Request<Script.Reply> inAnyCase =
        Request.lazy(() -> script("complete", lease, lease.retention(), value));
    Request<Script.Reply> write =
        journal.isBare(lease)
            ? completions.attempt(lease, value).then(done -> done ? YES : inAnyCase)
            : inAnyCase;
    return confirmed(write, Layout.ending(lease, value), Script.Reply::isYes)
        .then(reply -> ended(lease.id(), lease.owner(), reply));
  }

  /** Empty if a plain {@code SET} does not settle it. */
  Request<Optional<StoredRecord>> create(Lease lease, byte[] data) {
    byte[] value = Layout.completed(lease, data);
    return confirmed(
        claims.ofCompleted(lease, value),
        Layout.ending(lease, value),
        found -> found.isPresent() && found.get().owner() == lease.owner());
  }

  /** Completes or abandons, and lists the run in the same step. */
  Request<Script.Reply> endListed(String operation, Lease lease, byte[] value, Note note) {
    Script end = script(operation, lease, lease.retention(), value, new byte[0], note.bytes());
    return confirmed(end, Layout.ending(lease, value), Script.Reply::isYes);
  }

  /**
   * Replicas must confirm this, or a failover could bring back the claim of a key that never ran.
   * That does not go for a lock, which then just ends with its lease.
   */
  Request<Boolean> release(Lease lease) {
    byte[] claim = Lua.text(Claims.mayBePlain(lease.retention()) ? "plain" : "script");
    Script release = script("release", lease, Store.RELEASE_MEMORY, claim);
    return (lease.retention().isZero()
            ? release
            : confirmed(release, Layout.releaseMarker(lease), done -> true))
        .then(reply -> ended(lease.id(), lease.owner(), reply));
  }

  /** The operation is {@code take-over} or {@code reopen}. */
  Request<Boolean> takeOver(String operation, Lease lease, long previousOwner, byte[] data) {
    Script script =
        script(
            operation,
            lease,
            Layout.runningTtl(lease),
            Layout.running(lease, data),
            Layout.owner(previousOwner));
    Request<Script.Reply> takeOver =
        journal
            .add(lease.id(), lease.owner(), lease.duration().toMillis())
            .then(entry -> keepingIfWon(script, entry));
    return new Confirmed<>(takeOver, Layout.ownership(lease), Script.Reply::isYes, NO_ANSWER)
        .then(reply -> followed(lease.id(), reply));
  }

  Request<Boolean> forget(RecordId id, long owner) {
    return Script.of(Lua.RECORD, "forget", Layout.runKeys(id, owner), owner, Store.RELEASE_MEMORY)
        .then(reply -> followed(id, reply));
  }

  <T> Request<T> confirmed(Request<T> request, Keepers.Write write, Predicate<T> wrote) {
    return new Confirmed<>(request, write, wrote, null);
  }

  /** The reply's yes or no, once the list has followed. If it cannot, a sweep mends that. */
  Request<Boolean> followed(RecordId id, Script.Reply reply) {
    boolean yes = reply.isYes();
    Note former = reply.formerNote();
    return former == null
        ? Request.answer(yes)
        : list.follow(id, former).map(done -> yes).orElse(failure -> true, yes);
  }

  private Request<Boolean> ended(RecordId id, long owner, Script.Reply reply) {
    return (connection, caller) -> {
      journal.ended(connection, id, owner);
      return followed(id, reply).sendOn(connection, caller);
    };
  }

  private Request<Script.Reply> keepingIfWon(Script takeOver, JournalEntry entry) {
    return takeOver.then(
        reply ->
            (connection, caller) -> {
              if (reply.isYes()) {
                journal.keep(entry, false);
              } else {
                journal.discard(connection, entry);
              }
              return completedFuture(reply);
            });
  }

  private static Script script(String operation, Lease lease, Duration ttl, byte[]... values) {
    byte[][] keys =
        lease.retention().isZero()
            ? Layout.recordKeys(lease.id(), lease.owner())
            : Layout.runKeys(lease.id(), lease.owner());
    return Script.of(Lua.RECORD, operation, keys, lease.owner(), ttl, values);
  }
}
