package dev.semel.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Keeps records in Redis 6.2 or later, or in Valkey. The server must not evict keys.
 *
 * <p>The store opens connections of its own, and replaces one that closes, falls silent or leads to
 * a server that is not the primary. No factory method waits for the server.
 */
public final class RedisStore implements Store {
  static {
    VersionCheck.run();
  }

  private static final Request<Optional<Boolean>> NO_ANSWER =
      (connection, caller) -> CompletableFuture.completedFuture(Optional.empty());

  private final Claims claims = new Claims();
  private final Commands commands;
  private final boolean confirms;

  private RedisStore(Server server) {
    commands = new Commands(server);
    confirms = server.hasReplicasToConfirm();
  }

  /**
   * A store with a client of its own.
   *
   * @param url such as {@code redis://user:password@host:6379/0}, {@code
   *     redis-sentinel://host:26379,other:26379#name} or {@code
   *     redis-cluster://host:6379,other:6379}, with {@code rediss} for TLS, and {@code ?replicas=1}
   *     to have a replica confirm each write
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
    return using(client, 0);
  }

  /**
   * The same, with the URL option {@code replicas}: that many replicas must have a claim before its
   * handler starts. A failover then loses no key, if that is every replica that can be promoted.
   *
   * @throws IllegalArgumentException if {@code replicas} is negative
   */
  public static RedisStore using(Supplier<? extends AbstractRedisClient> client, int replicas) {
    if (replicas < 0) {
      throw new IllegalArgumentException("replicas cannot be negative");
    }
    boolean cluster = client.get() instanceof RedisClusterClient;
    return new RedisStore(
        new Server(client, cluster, cluster ? "Redis Cluster" : "Redis", replicas, () -> {}));
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    Request<StoredRecord> claim = claims.of(lease, data);
    return commands.send(
        confirms
            ? new Confirmed<>(
                claim,
                Layout.ownership(lease),
                found -> found.owner() == lease.owner(),
                finding(lease.id()))
            : claim);
  }

  /** Replicas need not confirm this. If it is lost, the lease ends that much earlier. */
  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return commands.send(asking("renew", lease, Layout.runningTtl(lease)));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return end("complete", lease, Layout.completed(lease, data));
  }

  /**
   * Replicas must confirm this, or a failover could bring back the claim of a key that never ran.
   * That does not go for a lock, which then just ends with its lease.
   */
  @Override
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> release(Lease lease) {
    byte[] claim = (Claims.mayBePlain(lease) ? "plain" : "script").getBytes(US_ASCII);
    Request<Void> release = Script.of("release", lease, RELEASE_MEMORY, reply -> null, claim);
    return commands.send(
        confirms && !lease.retention().isZero()
            ? new Confirmed<>(release, Layout.releaseMarker(lease), done -> true, null)
            : release);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return end("abandon", lease, Layout.abandoned(lease, data));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    Request<Boolean> takeOver =
        asking(
            "take-over",
            lease,
            Layout.runningTtl(lease),
            Layout.running(lease, data),
            Layout.owner(previousOwner));
    return commands.send(
        confirms
            ? new Confirmed<>(takeOver, Layout.ownership(lease), taken -> taken, NO_ANSWER)
            : takeOver);
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return commands.send(finding(id));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return commands.send(Script.of("forget", id, owner, Script.ScriptResult::isYes));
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

  private CompletableFuture<Boolean> end(String operation, Lease lease, byte[] value) {
    Request<Boolean> end = asking(operation, lease, lease.retention(), value);
    return commands.send(
        confirms ? new Confirmed<>(end, Layout.ending(lease, value), ended -> ended, null) : end);
  }

  private static Request<Optional<StoredRecord>> finding(RecordId id) {
    return Script.of("find", id, 0, Script.ScriptResult::record);
  }

  private static Request<Boolean> asking(
      String operation, Lease lease, Duration ttl, byte[]... values) {
    return Script.of(operation, lease, ttl, Script.ScriptResult::isYes, values);
  }
}
