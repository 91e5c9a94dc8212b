package dev.semel.it.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.it.SqlStores;
import dev.semel.rig.Database;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Measures what one node completes under overload, with its database 40 ms away. The link is narrow
 * too, since batches would carry all the load over a wide one. Only {@code scripts/stress} runs it.
 * The clients are virtual threads where the JVM has them.
 */
class Goodput {
  private record Reply(String key, Decision decision, long at, long took) {}

  @ParameterizedTest
  @MethodSource("dev.semel.rig.SqlServer#chosen")
  void overloadedNodeKeepsItsPace(SqlServer server) throws Exception {
    Database database = server.newDatabase();
    try (var relay = new Relay(database.port());
        Store far = SqlStores.open(database.through(relay.port()).url());
        Store near = SqlStores.open(database.url());
        var node = new Payer(far);
        var peer = new Payer(near)) {
      relay.delay(Duration.ofMillis(40));
      relay.narrow(500_000);
      var unused = offer(node, 16, 3);
      double usual = rate(offer(node, 16, 10), 10);
      List<Reply> replies = offer(node, 400, 30);
      List<Reply> refused =
          replies.stream().filter(reply -> reply.decision() != Decision.RUN).toList();
      long unknown =
          refused.stream()
              .limit(1000)
              .filter(reply -> peer.pay(reply.key()) == Decision.OUTCOME_UNKNOWN)
              .count();

      System.out.printf(
          "goodput on %s, Java %d: %.0f a second with 16 clients, %.0f of %d a second under"
              + " overload; %.1f%% of refusals within 50 ms; %d of the first 1000 refused keys"
              + " unknown%n",
          database.product(),
          Runtime.version().feature(),
          usual,
          rate(replies, 30),
          replies.size() / 30,
          100.0
              * refused.stream().filter(reply -> reply.took() < MILLISECONDS.toNanos(50)).count()
              / refused.size(),
          unknown);
      assertThat(refused).as("the load is more than the node can take").isNotEmpty();
      assertThat(rate(replies, 30)).isGreaterThan(0.8 * usual);
      assertThat(unknown).isZero();
    }
  }

  private static double rate(List<Reply> replies, int seconds) {
    return (double)
            replies.stream()
                .filter(reply -> reply.decision() == Decision.RUN)
                .filter(reply -> reply.at() < SECONDS.toNanos(seconds))
                .count()
        / seconds;
  }

  /** Each client sends one new key after another, and pauses for 300 ms when it is refused. */
  private static List<Reply> offer(Payer node, int clients, int seconds) throws Exception {
    Queue<Reply> replies = new ConcurrentLinkedQueue<>();
    ExecutorService threads =
        Runtime.version().feature() >= 21
            ? (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
            : Executors.newCachedThreadPool();
    long start = System.nanoTime();
    for (int i = 0; i < clients; i++) {
      threads.execute(
          () -> {
            for (long sent; (sent = System.nanoTime()) - start < SECONDS.toNanos(seconds); ) {
              String key = UUID.randomUUID().toString();
              Decision decision = node.pay(key);
              long now = System.nanoTime();
              replies.add(new Reply(key, decision, now - start, now - sent));
              LockSupport.parkNanos(decision == Decision.RUN ? 0 : MILLISECONDS.toNanos(300));
            }
          });
    }
    threads.shutdown();
    assertThat(threads.awaitTermination(seconds + 60L, SECONDS)).isTrue();
    return List.copyOf(replies);
  }
}
