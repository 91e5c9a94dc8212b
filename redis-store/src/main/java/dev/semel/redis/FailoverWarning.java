package dev.semel.redis;

import static java.time.temporal.ChronoUnit.MILLIS;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells of a failover, and of the time whose writes it may have lost. A promoted replica says how
 * far it got in its primary's stream, and samples of that stream turn the offset into a time.
 */
final class FailoverWarning {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final int MAX_SAMPLES = 3000;

  private final String server;
  private final int replicas;
  private @Nullable Term current;

  FailoverWarning(String server, int replicas) {
    this.server = server;
    this.replicas = replicas;
  }

  /** Every write that was acknowledged before this time lies at or before this offset. */
  private record Sample(Instant at, long offset) {}

  /** The use of one primary, on one connection after another. */
  private static final class Term {
    final Deque<Sample> samples = new ArrayDeque<>();
    final Address primary;
    String stream = "";
    @Nullable Connection connection;
    @Nullable Instant left;

    Term(Address primary) {
      this.primary = primary;
    }
  }

  void watch(Connection connection, Address primary, Duration pause) {
    var asking = new AtomicBoolean();
    connection.onClose(() -> closed(connection));
    connection.repeat(
        pause,
        () -> {
          if (asking.compareAndSet(false, true)) {
            Instant now = Instant.now();
            var unused =
                connection
                    .commands()
                    .info("replication")
                    .whenComplete(
                        (reply, failure) -> {
                          sampled(connection, primary, now, new Info(failure == null ? reply : ""));
                          asking.set(failure != null);
                        });
          }
        });
  }

  private synchronized void closed(Connection connection) {
    if (current != null && current.connection == connection) {
      current.left = Instant.now();
    }
  }

  private synchronized void sampled(Connection connection, Address primary, Instant at, Info info) {
    if (!connection.isOpen()) {
      return;
    }
    String stream = info.text("master_replid");
    Term term = current;
    if (term == null || !term.primary.equals(primary)) {
      // Sentinels may know one server under two names.
      if (term != null && (stream.isEmpty() || !stream.equals(term.stream))) {
        warn(term, primary, info);
      }
      term = new Term(primary);
      current = term;
    }
    if (!stream.equals(term.stream)) {
      term.samples.clear();
    }
    term.stream = stream;
    term.connection = connection;
    term.left = null;
    term.samples.add(new Sample(at, info.number("master_repl_offset").orElse(Long.MAX_VALUE)));
    if (term.samples.size() > MAX_SAMPLES) {
      term.samples.remove();
    }
  }

  private void warn(Term old, Address primary, Info info) {
    long firstMissing =
        info.text("master_replid2").equals(old.stream)
            ? info.number("second_repl_offset").orElse(0)
            : 0;
    Instant end = (old.left != null ? old.left : Instant.now()).truncatedTo(MILLIS).plusMillis(1);
    String window =
        old.samples.stream()
            .filter(sample -> sample.offset() < firstMissing)
            .reduce((earlier, later) -> later)
            .map(sample -> sample.at().truncatedTo(MILLIS))
            .map(
                start ->
                    String.format(
                        Locale.ROOT,
                        "in the window of %.1f s from %s to %s",
                        Duration.between(start, end).toMillis() / 1000.0,
                        start,
                        end))
            .orElse("in a window of unknown length that ends at " + end);
    log.warn(
        "{} failed over from {} to {}. Records written {} may be lost{}",
        server,
        old.primary,
        primary,
        window,
        replicas == 0
            ? ", and their keys would run again. Without replicas=0, Semel prevents that."
            : ", except those that the new primary had confirmed as a replica.");
  }
}
