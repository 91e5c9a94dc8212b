package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Listing;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Loses runs among many finished records, and then beside as many stored 5xx that are listed. It
 * measures time, so {@code scripts/stress} runs it, and the ordinary build does not.
 */
class ManyRecordsCheck {
  private static final int RECORDS = Integer.getInteger("records", 10_000);
  private static final int LOST = 30;
  private static final int AT_ONCE = 1000;
  private static final Duration LEASE = Duration.ofSeconds(1);
  private static final Duration DAY = Duration.ofDays(1);
  private static final byte[] DATA = new byte[100];

  private final Random random = new Random(1);
  private final AtomicLong counted = new AtomicLong();

  @Test
  void standalone() {
    try (RedisServer redis = RedisServer.start()) {
      check("standalone", redis.url(), List.of(redis));
    }
  }

  @Test
  void cluster() {
    try (RedisGroup redis = RedisGroup.cluster(false)) {
      check("cluster", redis.url(), IntStream.range(0, 3).mapToObj(redis::server).toList());
    }
  }

  private void check(String name, String url, List<RedisServer> servers) {
    try (Store store = RedisStore.open(url)) {
      long empty = memory(servers);
      fill(store, lease -> store.complete(lease, DATA));
      long finished = memory(servers);
      lose(name + ", " + RECORDS + " finished", url, store, servers, LOST);

      fill(
          store,
          lease -> store.completeInDoubt(lease, DATA, new Listing(Instant.now(), "bodies", DAY)));
      long listed = memory(servers);
      lose(name + ", and as many listed", url, store, servers, RECORDS + 2 * LOST);
      System.out.printf(
          "records: %s, %d bytes for a finished one and %d for a listed one%n",
          name, (finished - empty) / RECORDS, (listed - finished) / RECORDS);
    }
  }

  private void fill(Store store, Function<Lease, CompletableFuture<Boolean>> end) {
    for (int left = RECORDS; left > 0; left -= AT_ONCE) {
      Stream.generate(() -> lease(Duration.ofMinutes(1)))
          .limit(Math.min(left, AT_ONCE))
          .map(lease -> store.claim(lease, DAY, false, DATA).thenCompose(won -> end.apply(lease)))
          .toList()
          .forEach(ended -> assertThat(ended.join()).isTrue());
    }
  }

  /** A node with the default settings must count them in time. */
  private void lose(String what, String url, Store store, List<RedisServer> servers, int total) {
    Listener listener =
        new Listener() {
          @Override
          public void unsettledCounted(long count, Duration oldestAge) {
            counted.set(count);
          }
        };
    servers.forEach(server -> server.cli("config", "set", "latency-monitor-threshold", "1"));
    servers.forEach(server -> server.cli("latency", "reset"));
    try (Semel node = Semel.builder().set("store", url).listener(listener).build()) {
      for (int i = 0; i < LOST; i++) {
        store.claim(lease(LEASE), DAY, false, DATA).join();
      }
      long leaseEnd = System.nanoTime() + LEASE.toNanos();
      until(LEASE.plusSeconds(30), counted::get, count -> count == total);
      long found = System.nanoTime();
      assertThat(store.page("semel", null, LOST).join()).hasSize(LOST);
      long paged = System.nanoTime();
      long slowest = servers.stream().mapToLong(ManyRecordsCheck::slowestMillis).max().orElse(0);
      System.out.printf(
          "records: %s: counted %d ms after the lease's end, a page took %d ms, the slowest command"
              + " %d ms%n",
          what, (found - leaseEnd) / 1_000_000, (paged - found) / 1_000_000, slowest);
      assertThat(slowest).isLessThan(100);
    }
  }

  /** Each event has four lines, of which the last is its longest time. */
  private static long slowestMillis(RedisServer server) {
    List<String> lines = server.cli("latency", "latest").lines().toList();
    int event = lines.indexOf("command");
    return event < 0 ? 0 : Long.parseLong(lines.get(event + 3));
  }

  private static long memory(List<RedisServer> servers) {
    return servers.stream().mapToLong(server -> server.info("used_memory:")).sum();
  }

  private Lease lease(Duration duration) {
    var digest = new byte[32];
    random.nextBytes(digest);
    String reference = Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
    return new Lease(new RecordId("semel", reference), random.nextLong(), duration, DAY);
  }
}
