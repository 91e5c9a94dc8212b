package dev.semel.redis;

import static java.util.Comparator.comparingLong;

import dev.semel.redis.Sentinel.Report;
import dev.semel.redis.Sentinel.View;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows the primary that the Sentinels announce. After a failover the old one may take writes for
 * a long time, and they are all lost, so no error would tell of it.
 *
 * <p>All Sentinels are asked, and the latest failover counts. Lettuce would believe the first,
 * which may be cut off together with the old primary.
 */
final class Sentinels {
  private static final Duration POLL = Duration.ofMillis(200);

  /** Twice the time that Sentinel by default gives a primary to answer. */
  private static final Duration LONGEST_FAILOVER = Duration.ofMinutes(1);

  private final FailoverWarning warning;
  private volatile @Nullable Address announced;

  Sentinels(FailoverWarning warning) {
    this.warning = warning;
  }

  /** Connects to a primary that a Sentinel has named. */
  interface Connecting {
    Connection to(RedisURI primary, Sentinel namedBy, Quorum.Witness witness);
  }

  /** Blocks, and returns a connection that is superseded when another primary is announced. */
  Connection follow(RedisClient client, RedisURI uri, Connecting connecting) {
    List<Sentinel> sentinels =
        uri.getSentinels().stream()
            .map(sentinel -> new Sentinel(client, sentinel, uri.getSentinelMasterId()))
            .toList();
    try {
      Report chosen =
          Collections.max(
              Answers.gather(
                  sentinels.stream().map(Sentinel::report).toList(), "no Sentinel answers"),
              comparingLong(Report::epoch)
                  .thenComparing(report -> report.primary().equals(announced)));
      Connection connection =
          connecting.to(
              at(chosen.primary(), uri),
              chosen.from(),
              gone -> vouch(sentinels, chosen.primary(), gone));
      warning.watch(connection, chosen.primary(), POLL);
      connection.repeat(
          POLL, () -> sentinels.forEach(sentinel -> poll(sentinel, chosen, connection)));
      sentinels.forEach(sentinel -> connection.own(sentinel::close));
      return connection;
    } catch (RuntimeException e) {
      for (Sentinel sentinel : sentinels) {
        var unused = sentinel.close();
      }
      throw e;
    }
  }

  /**
   * A primary that has lost a replica may be the one that is cut off. It is not if most Sentinels
   * reach it, since a failover takes a majority.
   */
  private static boolean vouch(List<Sentinel> sentinels, Address primary, Duration replicaGoneFor) {
    List<View> views = sentinels.stream().map(sentinel -> sentinel.viewOf(primary)).toList();
    int sound = Collections.frequency(views, View.SOUND);
    if (replicaGoneFor.compareTo(LONGEST_FAILOVER) > 0) {
      sound += Collections.frequency(views, View.WITHHELD);
    }
    return 2 * sound > views.size() && !views.contains(View.BEING_REPLACED);
  }

  private void poll(Sentinel sentinel, Report chosen, Connection connection) {
    sentinel.refresh();
    var unused =
        sentinel
            .report()
            .thenAccept(
                report -> {
                  if (!report.primary().equals(chosen.primary())
                      && (report.isNews() || report.epoch() > chosen.epoch())) {
                    announced = report.primary();
                    connection.supersede();
                  }
                });
  }

  private static RedisURI at(Address primary, RedisURI settings) {
    RedisURI uri = RedisURI.create(primary.host(), primary.port());
    uri.applySsl(settings);
    uri.setCredentialsProvider(settings.getCredentialsProvider());
    uri.setDatabase(settings.getDatabase());
    uri.setTimeout(settings.getTimeout());
    uri.setClientName(settings.getClientName());
    return uri;
  }
}
