package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.ListOfMapsOutput;
import io.lettuce.core.output.MapOutput;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One Sentinel, and what it says of the primary. It is asked and not subscribed to: that needs no
 * further right, and misses nothing while a connection is down.
 */
final class Sentinel {
  private static final StringCodec CODEC = StringCodec.UTF8;
  private static final long PATIENCE = SECONDS.toNanos(3);
  private static final long PAUSE_AFTER_FAILURE = SECONDS.toNanos(1);

  /** A Sentinel pings the primary every second. */
  private static final long PING_MILLIS = 2000;

  private final RedisClient client;
  private final RedisURI uri;
  private final String primaryName;
  private CompletableFuture<StatefulRedisConnection<String, String>> connection;
  private CompletableFuture<Report> report;
  private long askedAt = System.nanoTime();
  private boolean closed;
  private CompletableFuture<View> view = completedFuture(View.UNKNOWN);
  private long viewAskedAt = System.nanoTime();
  private volatile @Nullable Address lastNamed;

  /**
   * A Sentinel's word.
   *
   * @param epoch grows with each failover; 0 also if the user may not ask for it
   * @param isNews whether this Sentinel named another primary before
   */
  record Report(Sentinel from, Address primary, long epoch, boolean isNews) {}

  /** What a Sentinel makes of a primary. */
  enum View {
    SOUND,
    BEING_REPLACED,
    /** The user may not ask. */
    WITHHELD,
    UNKNOWN
  }

  Sentinel(RedisClient client, RedisURI uri, String primaryName) {
    this.client = client;
    this.uri = uri;
    this.primaryName = primaryName;
    connection = connect();
    report = ask(null);
  }

  synchronized CompletableFuture<Report> report() {
    return report;
  }

  /** Asks again, unless an answer is on its way or the last try has only just failed. */
  synchronized void refresh() {
    long waited = System.nanoTime() - askedAt;
    boolean answered = report.isDone() && !report.isCompletedExceptionally();
    if (closed || (!answered && waited < (report.isDone() ? PAUSE_AFTER_FAILURE : PATIENCE))) {
      return;
    }
    if (!answered) {
      if (!connection.isDone()) {
        return;
      }
      var unused = connection.thenCompose(Connection::closeOnce);
      connection = connect();
    }
    askedAt = System.nanoTime();
    report = ask(answered ? report.join() : null);
  }

  /** Its answer to the last call, if that was a moment ago. Asks again for the next. */
  synchronized View viewOf(Address primary) {
    long now = System.nanoTime();
    boolean isFresh = now - viewAskedAt < PAUSE_AFTER_FAILURE;
    View last = isFresh ? view.getNow(View.UNKNOWN) : View.UNKNOWN;
    if (view.isDone() || now - viewAskedAt > PATIENCE) {
      viewAskedAt = now;
      view =
          send("MASTER", new MapOutput<>(CODEC))
              .thenApply(fields -> viewIn(fields, primary))
              .exceptionally(
                  failure -> WaitConnection.isRefusal(failure) ? View.WITHHELD : View.UNKNOWN);
    }
    return last;
  }

  /** The replicas that it could promote, which need not be connected to the primary. */
  CompletableFuture<Long> countReplicas() {
    return send("REPLICAS", new ListOfMapsOutput<>(CODEC))
        .thenApply(
            replicas ->
                replicas.stream()
                    .filter(replica -> !replica.getOrDefault("flags", "").contains("down"))
                    .filter(replica -> !"0".equals(replica.get("slave-priority")))
                    .count());
  }

  /** A try to connect that is still under way is not waited for. */
  synchronized CompletableFuture<Void> close() {
    closed = true;
    CompletableFuture<Void> closing = connection.thenCompose(Connection::closeOnce);
    return connection.isDone() ? closing : CompletableFuture.allOf();
  }

  /** Lettuce's own kind of connection for Sentinels would log every failed try. */
  private CompletableFuture<StatefulRedisConnection<String, String>> connect() {
    return completedFuture(uri).thenCompose(to -> client.connectAsync(CODEC, to));
  }

  private CompletableFuture<Report> ask(@Nullable Report known) {
    return send("GET-MASTER-ADDR-BY-NAME", new ValueListOutput<>(CODEC))
        .thenCompose(
            words -> {
              if (words.size() != 2) {
                return failedFuture(
                    new RedisConnectionException("No such master: masterId " + primaryName));
              }
              var primary = new Address(words.get(0), Integer.parseInt(words.get(1)));
              boolean isNews = lastNamed != null && !primary.equals(lastNamed);
              lastNamed = primary;
              return known != null && known.primary().equals(primary)
                  ? completedFuture(known)
                  : epoch().thenApply(epoch -> new Report(this, primary, epoch, isNews));
            });
  }

  private View viewIn(Map<String, String> fields, Address primary) {
    String flags = fields.getOrDefault("flags", "");
    if (flags.contains("failover_in_progress")) {
      return View.BEING_REPLACED;
    }
    return flags.equals("master")
            && primary.equals(lastNamed)
            && Long.parseLong(fields.getOrDefault("last-ok-ping-reply", "0")) < PING_MILLIS
        ? View.SOUND
        : View.UNKNOWN;
  }

  private CompletableFuture<Long> epoch() {
    return send("MASTER", new MapOutput<>(CODEC))
        .thenApply(fields -> Long.parseLong(fields.getOrDefault("config-epoch", "0")))
        .exceptionally(refused -> 0L);
  }

  private synchronized <T> CompletableFuture<T> send(
      String question, CommandOutput<String, String, T> output) {
    return connection.thenCompose(
        open ->
            open.async()
                .dispatch(
                    CommandType.SENTINEL,
                    output,
                    new CommandArgs<>(CODEC).add(question).addKey(primaryName)));
  }
}
