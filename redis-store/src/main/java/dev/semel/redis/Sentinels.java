package dev.semel.redis;

import static java.util.Comparator.comparingLong;

import dev.semel.redis.Sentinel.Report;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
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

  private final FailoverWarning warning;
  private volatile @Nullable Address announced;

  Sentinels(FailoverWarning warning) {
    this.warning = warning;
  }

  /**
   * Blocks, and returns a connection that is superseded when another primary is announced.
   *
   * @param connector is given the primary, and a Sentinel that names it
   */
  Connection follow(
      RedisClient client, RedisURI uri, BiFunction<RedisURI, Sentinel, Connection> connector) {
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
      Connection connection = connector.apply(at(chosen.primary(), uri), chosen.from());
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
