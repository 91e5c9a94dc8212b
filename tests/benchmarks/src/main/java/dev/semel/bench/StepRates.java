package dev.semel.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.bench.TransferWays.Way;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * The four-step transfer on Semel and on DBOS, in alternating rounds in one JVM. Each has a
 * database on one PostgreSQL, which syncs every commit. The system properties are in {@code
 * scripts/bench}.
 */
public final class StepRates {
  private static final int THREADS = Integer.getInteger("threads", 16);
  private static final int SECONDS_A_ROUND = Integer.getInteger("seconds", 2);

  private record Entrant(String name, Database database, Way way, List<Double> rates) {
    Entrant(String name, Database database, Way way) {
      this(name, database, way, new ArrayList<>());
    }
  }

  private StepRates() {}

  public static void main(String[] arguments) {
    try (var server = PostgresBed.start();
        var ways = new TransferWays()) {
      List<Entrant> entrants = entrants(server, ways);
      long warm = System.nanoTime() + SECONDS.toNanos(Integer.getInteger("warm", 70));
      while (System.nanoTime() < warm) {
        entrants.forEach(StepRates::measure);
      }
      List<Entrant> order = new ArrayList<>(entrants);
      for (int round = 1; round <= Integer.getInteger("rounds", 11); round++) {
        System.err.println("Round " + round);
        order.forEach(entrant -> entrant.rates().add(measure(entrant)));
        Collections.reverse(order);
      }
      print(entrants);
    }
  }

  private static List<Entrant> entrants(PostgresServer server, TransferWays ways) {
    List<Database> on =
        IntStream.range(0, 4).mapToObj(i -> server.newDatabase(TransferWays.SCHEMA)).toList();
    List<DataSource> pools = on.stream().map(database -> pool(ways, database)).toList();
    return List.of(
        new Entrant("Semel", on.get(0), ways.semel(pools.get(0))),
        new Entrant(
            "DBOS, transactional steps",
            on.get(1),
            ways.dbos(pools.get(1), pool(ways, on.get(1)), true)),
        new Entrant(
            "DBOS, plain steps", on.get(2), ways.dbos(pools.get(2), pool(ways, on.get(2)), false)),
        new Entrant("The two inserts alone", on.get(3), ways.unguarded(pools.get(3))));
  }

  private static DataSource pool(TransferWays ways, Database database) {
    HikariDataSource pool = ways.closing(new HikariDataSource());
    pool.setJdbcUrl(database.url());
    return pool;
  }

  /** Transfers a second. Throws unless each has left one ledger row and one settlement. */
  private static double measure(Entrant entrant) {
    entrant.database().execute("delete from ledger; delete from settlement");
    long start = System.nanoTime();
    long end = start + SECONDS.toNanos(SECONDS_A_ROUND);
    long made =
        Wait.forAll(THREADS, THREADS, thread -> Io.get(() -> transferUntil(entrant.way(), end)))
            .stream()
            .mapToLong(count -> count)
            .sum();
    double rate = made * 1e9 / (System.nanoTime() - start);
    if (entrant.database().count("ledger") != made
        || entrant.database().count("settlement") != made) {
      throw new IllegalStateException(entrant.name() + " has not written " + made + " transfers");
    }
    return rate;
  }

  private static long transferUntil(Way way, long end) throws Exception {
    long made = 0;
    for (; System.nanoTime() < end; made++) {
      way.transfer(UUID.randomUUID().toString());
    }
    return made;
  }

  private static void print(List<Entrant> entrants) {
    List<Double> semel = entrants.get(0).rates();
    System.out.println("| Way | Transfers/s | Semel against it |\n|---|--:|--:|");
    for (Entrant entrant : entrants) {
      List<Double> rates = entrant.rates();
      List<Integer> rounds = IntStream.range(0, rates.size()).boxed().toList();
      System.out.printf(
          "| %s | %s | %s |%n",
          entrant.name(),
          Figure.of(rounds, rates::get).withSpread("%,.0f"),
          entrant.name().equals("Semel")
              ? ""
              : Figure.of(rounds, i -> semel.get(i) / rates.get(i)).withSpread("%.2f"));
    }
  }
}
