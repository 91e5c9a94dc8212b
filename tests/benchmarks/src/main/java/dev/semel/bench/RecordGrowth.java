package dev.semel.bench;

import dev.semel.internal.record.Keys;
import dev.semel.memory.MemoryStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Times a claim in a store that holds 100,000 records, and in one that holds 1,000,000. The two
 * take turns, so that a slow spell of the machine falls on both.
 */
public final class RecordGrowth {
  private static final int WARM_UP_CLAIMS = 20_000;
  private static final int CLAIMS = 5000;

  /** What each store holds before the warm-up adds to it. */
  private static final int FEW = 100_000 - WARM_UP_CLAIMS;

  private static final int MANY = 1_000_000 - WARM_UP_CLAIMS;

  private RecordGrowth() {}

  public static void main(String[] arguments) {
    System.out.println("| Store | Median claim at 100,000 records | At 1,000,000 |\n|---|--:|--:|");
    compare(
        "Memory",
        filled(MemoryStore.withBudget(2L << 30), FEW),
        filled(MemoryStore.withBudget(2L << 30), MANY));
    try (RedisServer server = RedisServer.start()) {
      compare(
          "Redis",
          filled(RedisStore.open(server.url() + "/0"), FEW),
          filled(RedisStore.open(server.url() + "/1"), MANY));
    }
    try (var server = new PostgresServer("fsync=on", "max_wal_size=4GB")) {
      compare("PostgreSQL", filled(server.newDatabase(), FEW), filled(server.newDatabase(), MANY));
    }
    try (MySqlServer server = MySqlBed.start()) {
      Database few = server.newDatabase();
      compare(
          few.product(), MySqlBed.filled(few, FEW), MySqlBed.filled(server.newDatabase(), MANY));
    }
  }

  private static void compare(String name, Store small, Store large) {
    double[] smallMicros = new double[CLAIMS];
    double[] largeMicros = new double[CLAIMS];
    try (small;
        large) {
      for (int i = -WARM_UP_CLAIMS; i < CLAIMS; i++) {
        smallMicros[Math.max(i, 0)] = claimMicros(small);
        largeMicros[Math.max(i, 0)] = claimMicros(large);
      }
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %.1f µs | %.1f µs |%n",
        name,
        Figure.median(DoubleStream.of(smallMicros)),
        Figure.median(DoubleStream.of(largeMicros)));
  }

  private static Store filled(Store store, int count) {
    for (int done = 0; done < count; done += 1000) {
      Stream.generate(() -> store.complete(newLease(), new byte[400]))
          .limit(1000)
          .toList()
          .forEach(CompletableFuture::join);
    }
    return store;
  }

  /** One statement, as a commit for each row would take many minutes. */
  private static Store filled(Database database, int count) {
    Store store = PostgresStore.open(database.url());
    store.find(Keys.ofOperation("semel", "any", "any")).join();
    database.execute(
        """
        insert into semel_record select 'semel',
          translate(encode(sha256(gen_random_uuid()::text::bytea), 'base64'), '+/=', '-_'),
          'completed', n, now(), clock_timestamp() + interval '1 day', repeat('x', 400)::bytea
        from generate_series(1, %d) n
        """
            .formatted(count));
    database.execute("vacuum analyze semel_record");
    database.execute("checkpoint");
    return store;
  }

  private static double claimMicros(Store store) {
    Lease lease = newLease();
    long start = System.nanoTime();
    store.claim(lease, new byte[50]).join();
    return (System.nanoTime() - start) / 1000.0;
  }

  private static Lease newLease() {
    return new Lease(
        Keys.id("semel", List.of(), List.of(UUID.randomUUID().toString())),
        1,
        Duration.ofSeconds(30),
        Duration.ofDays(1));
  }
}
