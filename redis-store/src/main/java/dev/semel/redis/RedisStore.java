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
 * <p>The store opens one connection of its own, and replaces it when it closes, falls silent or
 * leads to a demoted server. No factory method waits for the server.
 */
public final class RedisStore implements Store {
  private final Claims claims = new Claims();

  private final Commands commands;

  private RedisStore(Server server) {
    commands = new Commands(server);
  }

  /**
   * A store with a client of its own.
   *
   * @param url such as {@code redis://user:password@host:6379/0}, {@code
   *     redis-sentinel://host:26379,other:26379#name} or {@code
   *     redis-cluster://host:6379,other:6379}, with {@code rediss} for TLS
   * @throws IllegalArgumentException if the URL is wrong
   */
  public static RedisStore open(String url) {
    return new RedisStore(OwnClient.open(RedisUrl.parse(url)));
  }

  /** The same for a {@code rediss} URL, with these certificates and keys in place of the JVM's. */
  public static RedisStore open(String url, SslOptions tls) {
    RedisUrl parsed = RedisUrl.parse(url);
    return new RedisStore(
        OwnClient.open(new RedisUrl(parsed.uris(), parsed.cluster(), parsed.name(), tls)));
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
    boolean cluster = client.get() instanceof RedisClusterClient;
    return new RedisStore(
        new Server(client, cluster, cluster ? "Redis Cluster" : "Redis", () -> {}));
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return commands.send(claims.of(lease, data));
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return ask("renew", lease, Layout.runningTtl(lease));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return ask("complete", lease, lease.retention(), Layout.completed(lease, data));
  }

  @Override
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> release(Lease lease) {
    byte[] claim = (Claims.mayBePlain(lease) ? "plain" : "script").getBytes(US_ASCII);
    return commands.send(Script.of("release", lease, RELEASE_MEMORY, reply -> null, claim));
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return ask("abandon", lease, lease.retention(), Layout.abandoned(lease, data));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return ask(
        "take-over",
        lease,
        Layout.runningTtl(lease),
        Layout.running(lease, data),
        Layout.owner(previousOwner));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return commands.send(Script.of("find", id, 0, Script.Reply::record));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return commands.send(Script.of("forget", id, owner, Script.Reply::isYes));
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

  private CompletableFuture<Boolean> ask(
      String operation, Lease lease, Duration ttl, byte[]... values) {
    return commands.send(Script.of(operation, lease, ttl, Script.Reply::isYes, values));
  }
}
