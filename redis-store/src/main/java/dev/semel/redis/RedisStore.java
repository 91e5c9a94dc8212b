package dev.semel.redis;

import dev.semel.redis.internal.ListedNodes;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.LostRecords;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.UnsettledRun;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps records in Redis 6.2 or later, or in Valkey. A write counts once every replica has it, and
 * a server that may evict keys is refused.
 *
 * <p>The store opens connections of its own, and replaces one that closes, falls silent or leads to
 * a server that is not the primary. No factory method waits for the server.
 */
public final class RedisStore implements Store {
  private final Commands commands;
  private final RedisIndex index;
  private final Transitions transitions;
  private final RedisSteps steps;
  private final LossWatch losses;

  private RedisStore(Server server) {
    losses = server.losses();
    commands = new Commands(server);
    index = new RedisIndex(server, commands);
    transitions = index.transitions();
    steps = new RedisSteps(commands, transitions);
  }

  /**
   * A store with a client of its own.
   *
   * @param url such as {@code redis://user:password@host:6379/0}, {@code
   *     redis-sentinel://host:26379,other:26379#name} or {@code
   *     redis-cluster://host:6379,other:6379}, with {@code rediss} for TLS, and options after a
   *     {@code ?}
   * @throws IllegalArgumentException if the URL is wrong
   */
  public static RedisStore open(String url) {
    return new RedisStore(OwnClient.open(RedisUrl.parse(url)));
  }

  /** The same for a {@code rediss} URL, with these certificates and keys in place of the JVM's. */
  public static RedisStore open(String url, SslOptions tls) {
    return new RedisStore(OwnClient.open(RedisUrl.parse(url).trusting(tls)));
  }

  /**
   * A store on the application's {@link RedisClient}, which was made with a URI, or its {@link
   * RedisClusterClient}. The client stays open.
   */
  public static RedisStore using(AbstractRedisClient client) {
    return using(() -> client);
  }

  /**
   * A store on a client that the application may replace. It is asked for now, and at each new
   * connection.
   */
  public static RedisStore using(Supplier<? extends AbstractRedisClient> client) {
    return using(client, "");
  }

  /**
   * The same, with the URL option {@code replicas}: just that many replicas must have a claim
   * before its handler starts. A failover then loses no key, if that is every replica that can be
   * promoted.
   *
   * @throws IllegalArgumentException if {@code replicas} is negative
   */
  public static RedisStore using(Supplier<? extends AbstractRedisClient> client, int replicas) {
    return using(client, "replicas=" + replicas);
  }

  /**
   * The same, with the URL options {@code replicas} and {@code eviction}.
   *
   * @param options such as {@code replicas=1&eviction=allow}
   * @throws IllegalArgumentException if an option is wrong
   */
  public static RedisStore using(Supplier<? extends AbstractRedisClient> client, String options) {
    Safeguards safeguards = Safeguards.of(RedisUrl.options(options, Safeguards.OPTIONS));
    boolean cluster = client.get() instanceof RedisClusterClient;
    return new RedisStore(
        new Server(
            client,
            cluster || client instanceof ListedNodes ? null : new ClientUri(RedisClient.class),
            cluster,
            cluster ? "Redis Cluster" : "Redis",
            safeguards,
            () -> {}));
  }

  @Override
  public CompletableFuture<Void> check(String namespace) {
    return commands.send(Requirements.check(commands.toString(), namespace));
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return index.claim(lease, resultRetention, resumable, data);
  }

  @Override
  public CompletableFuture<StoredRecord> create(Lease lease, byte[] data) {
    return commands.send(
        transitions
            .create(lease, data)
            .then(
                found ->
                    found.isPresent()
                        ? Request.answer(found.get())
                        : (connection, caller) -> Store.super.create(lease, data)));
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return commands.send(Transitions.renew(lease));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    if (!index.isOwnRun(lease)) {
      // Such a record may pass to another owner at any time, which would look like its loss.
      return commands.send(transitions.complete(lease, data));
    }
    long now = System.currentTimeMillis();
    CompletableFuture<Boolean> reply = commands.send(transitions.complete(lease, data));
    var unused =
        reply.thenAccept(
            completed -> {
              if (completed) {
                losses.completed(lease, now);
              }
            });
    return reply;
  }

  @Override
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> release(Lease lease) {
    return commands.send(transitions.release(lease).then(done -> Request.<Void>answer(null)));
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return index.abandon(lease, data, listing);
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return commands.send(transitions.takeOver("take-over", lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return commands.send(Transitions.find(id));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> findFrom(RecordId id, int offset) {
    return commands.send(
        RedisIndex.onRun("tail", id, 0, Lua.number(0), Lua.number(offset))
            .map(Script.Reply::record));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    losses.forgotten(id);
    return commands.send(transitions.forget(id, owner));
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return index.completeInDoubt(lease, data, listing);
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    losses.forgotten(lease.id());
    return index.reopen(lease, previousOwner, data);
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return index.rewrite(id, owner, data);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return index.lost(namespace, limit);
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return index.enlist(id, owner, listing);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> due(
      String namespace, Set<String> queues, int limit) {
    return index.due(namespace, queues, limit);
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return index.page(namespace, after, limit);
  }

  @Override
  public CompletableFuture<ListTotals> totals(String namespace) {
    return index.totals(namespace);
  }

  @Override
  public CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    return steps.append(lease, number, data);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id) {
    return steps.read(id);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, StepHead>> stepHeads(RecordId id) {
    return steps.heads(id);
  }

  @Override
  public CompletableFuture<Optional<LostRecords>> losses(String namespace) {
    return losses.search(namespace, commands);
  }

  /** Closes the connection, and the client if the store made it. */
  @Override
  public void close() {
    commands.close();
  }

  @Override
  public String toString() {
    return commands.toString();
  }
}
