package dev.semel.bench;

import dev.semel.OperationRecords;
import dev.semel.ResumableOperation;
import dev.semel.RunFilter;
import dev.semel.Semel;
import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.stream.Stream;

/** Times what a person waits for: an application's start, and a search of a long list. */
public final class Waits {
  private static final int RUNS = Integer.getInteger("runs", 100_000);

  private Waits() {}

  public static void main(String[] arguments) {
    System.out.println("| Wait | Seconds |\n|---|--:|");
    try (RedisServer redis = RedisServer.start()) {
      List<double[]> starts =
          Stream.generate(() -> new double[] {start(redis, false), start(redis, true)})
              .limit(Integer.getInteger("rounds", 5))
              .toList();
      print("Start-up without Semel", Figure.of(starts, both -> both[0]));
      print("With it", Figure.of(starts, both -> both[1]));
      search("Redis", redis.url());
    }
    try (var postgres = new PostgresServer("max_wal_size=4GB")) {
      search("PostgreSQL", postgres.newDatabase().url());
    }
  }

  private static double start(RedisServer redis, boolean withSemel) {
    int port = Io.freePort();
    long start = System.nanoTime();
    try (Child application = Io.get(() -> MvcBed.start(List.of(), port, redis, withSemel))) {
      application.awaitPort(port);
      return (System.nanoTime() - start) / 1e9;
    }
  }

  /** Each run has taken a step, and has then failed. The search is for the last. */
  private static void search(String name, String url) {
    try (Semel semel =
        Semel.builder().store(url).set("max-resumes", "0").set("store-timeout", "30s").build()) {
      ResumableOperation<String, String> pay =
          semel.resumable(
              "pay",
              String.class,
              String.class,
              (order, attempt) -> {
                attempt.steps().idempotent("charge", String.class, key -> key);
                throw new UnsupportedOperationException("The ledger is down");
              });
      Wait.forAll(RUNS, 16, i -> fails(pay, "order-" + i));
      RunFilter last = RunFilter.all().matching("order-" + (RUNS - 1));
      List<Double> times = Stream.generate(() -> time(pay.records(), last)).limit(3).toList();
      print("A search among %,d runs on %s".formatted(RUNS, name), Figure.of(times, time -> time));
    }
  }

  private static boolean fails(ResumableOperation<String, String> pay, String key) {
    try {
      throw new IllegalStateException("The run ended as " + pay.run(key, key));
    } catch (UnsupportedOperationException expected) {
      return true;
    }
  }

  private static double time(OperationRecords<String> records, RunFilter filter) {
    long start = System.nanoTime();
    if (records.unsettled(filter, null, 50).records().size() != 1) {
      throw new IllegalStateException("The search has not found its one run");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static void print(String what, Figure seconds) {
    System.out.printf("| %s | %s |%n", what, seconds.withSpread("%.2f"));
  }
}
