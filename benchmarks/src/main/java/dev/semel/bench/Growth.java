package dev.semel.bench;

import dev.semel.internal.engine.Keys;
import dev.semel.memory.MemoryStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times a claim in each store when it holds 100,000 records, and when it holds 1,000,000. */
public final class Growth {
  private static final int CLAIMS = 5000;

  private Growth() {}

  public static void main(String[] arguments) {
    System.out.println("| Store | Median claim at 100,000 records | At 1,000,000 |\n|---|--:|--:|");
    Store memory = MemoryStore.withBudget(2L << 30);
    compare("Memory", memory, count -> fill(memory, count));
    try (RedisServer server = RedisServer.start();
        Store redis = RedisStore.open(server.url())) {
      compare("Redis", redis, count -> fill(redis, count));
    }
    try (var server = new PostgresServer("fsync=on", "max_wal_size=4GB")) {
      Database database = server.newDatabase();
      try (Store postgres = PostgresStore.open(database.url())) {
        postgres.find(Keys.nobody("semel")).join();
        compare(
            "PostgreSQL",
            postgres,
            count -> {
              database.execute(
                  "insert into semel_record select 'semel',"
                      + " translate(encode(sha256(gen_random_uuid()::text::bytea), 'base64'),"
                      + " '+/=', '-_'), 'completed', n, now(), clock_timestamp() + interval '1"
                      + " day', repeat('x', 400)::bytea from generate_series(1, "
                      + count
                      + ") n");
              database.execute("vacuum analyze semel_record");
              database.execute("checkpoint");
            });
      }
    }
  }

  private static void compare(String name, Store store, IntConsumer add) {
    add.accept(100_000 - 4 * CLAIMS);
    IntStream.range(0, 4).forEach(warmUp -> claimMicros(store));
    double small = claimMicros(store);
    add.accept(900_000 - 2 * CLAIMS);
    var unused = claimMicros(store);
    System.out.printf(Locale.ROOT, "| %s | %.1f µs | %.1f µs |%n", name, small, claimMicros(store));
  }

  private static void fill(Store store, int count) {
    for (int done = 0; done < count; done += 1000) {
      Stream.generate(() -> store.complete(newLease(), new byte[400]))
          .limit(1000)
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  private static double claimMicros(Store store) {
    return Report.median(
        IntStream.range(0, CLAIMS)
            .mapToDouble(
                i -> {
                  Lease lease = newLease();
                  long start = System.nanoTime();
                  store.claim(lease, new byte[50]).join();
                  return (System.nanoTime() - start) / 1000.0;
                }));
  }

  private static Lease newLease() {
    return new Lease(
        Keys.id("semel", List.of(), List.of(UUID.randomUUID().toString())),
        1,
        Duration.ofSeconds(30),
        Duration.ofDays(1));
  }
}
