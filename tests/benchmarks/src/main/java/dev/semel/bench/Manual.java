package dev.semel.bench;

import static dev.semel.bench.Cell.Kind.FIRST;
import static dev.semel.bench.Cell.Kind.REPLAY;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Writes the results into the manual: three tables, the chart and the data file. */
record Manual(Results results) {
  private record Guard(String label, String way) {}

  private record Size(String label, Input input) {}

  private record Ratio(String label, String way, Cell.Kind kind, String against) {}

  private static final List<Guard> GUARDS =
      List.of(
          new Guard("No guard", "unguarded"),
          new Guard("Semel in memory", "memory"),
          new Guard("Semel on Redis", "redis"),
          new Guard("Semel on PostgreSQL", "postgres"),
          new Guard("Semel on MariaDB", "mysql"),
          new Guard("Hand-written, on Redis", "by-hand"),
          new Guard("The floor, on Redis", "floor"));

  private static final List<Size> SIZES =
      List.of(
          new Size("75 bytes, echoed", Input.SMALL),
          new Size("1KB, echoed", Input.ORDER),
          new Size("49KB, echoed", Input.LARGE),
          new Size("1KB, with a receipt", Input.RECEIPT),
          new Size("1KB, from a caller who is not verified", Input.TOKEN));

  private static final List<Ratio> RATIOS =
      List.of(
          new Ratio("Redis with a replica | Redis without", "confirmed", FIRST, "replicated"),
          new Ratio("PostgreSQL | Redis", "postgres", FIRST, "redis"),
          new Ratio("MariaDB | Redis", "mysql", FIRST, "redis"),
          new Ratio(
              "PostgreSQL, 1 ms away | Redis, 1 ms away",
              "postgres-delayed",
              FIRST,
              "redis-delayed"),
          new Ratio(
              "MariaDB, 1 ms away | Redis, 1 ms away", "mysql-delayed", FIRST, "redis-delayed"),
          new Ratio(
              "`transactional`, PostgreSQL | The insert alone", "transactional", FIRST, "insert"),
          new Ratio(
              "The same through the starter | The insert alone",
              "spring-transactional",
              FIRST,
              "spring-insert"),
          new Ratio(
              "`transactional`, MariaDB | The insert alone",
              "mysql-transactional",
              FIRST,
              "mysql-insert"),
          new Ratio("WebFlux, first runs | Its floor", "webflux", FIRST, "webflux-floor"),
          new Ratio("WebFlux, replays | Its floor", "webflux", REPLAY, "webflux-floor"),
          new Ratio("The gateway | The gateway, unguarded", "gateway", FIRST, "gateway-unguarded"),
          new Ratio("A `GET` | No guard", "redis", Cell.Kind.GET, "unguarded"));

  void writeTo(Path docs) throws IOException {
    Files.writeString(docs.resolve("performance.csv"), results.csv());
    Files.writeString(docs.resolve("throughput.svg"), chart().svg());
    Path page = docs.resolve("performance.md");
    String text = replace(Files.readString(page), "costs", costs());
    Files.writeString(page, replace(replace(text, "sizes", sizes()), "ratios", ratios()));
  }

  private static String replace(String page, String name, String table) {
    String marker = "<!-- " + name + " -->\n";
    if (!page.contains(marker)) {
      throw new IllegalStateException("performance.md lacks the line " + marker);
    }
    return page.replaceFirst(marker + "(?:\\|.*\n)*", Matcher.quoteReplacement(marker + table));
  }

  private Chart chart() {
    return new Chart(
        "First runs a second, at 32 connections on two cores",
        GUARDS.stream()
            .map(
                guard ->
                    new Chart.Bar(
                        guard.label(),
                        results.of(new Cell(guard.way(), FIRST, 32), Sample::perSecond).median(),
                        guard.label().startsWith("Semel")))
            .toList());
  }

  private String costs() {
    double bare = latency("unguarded");
    return "| Guard | Added latency | First runs/s | Replays/s | Bytes a key: echo | Bytes a key:"
        + " receipt |\n"
        + "|---|--:|--:|--:|--:|--:|\n"
        + GUARDS.stream()
            .map(
                guard ->
                    String.format(
                        Locale.ROOT,
                        "| %s | %.2f ms | %s | %s | %s | %s |\n",
                        guard.label(),
                        latency(guard.way()) - bare,
                        rate(new Cell(guard.way(), FIRST, 32)),
                        rate(new Cell(guard.way(), REPLAY, 32)),
                        bytes(new Cell(guard.way(), FIRST, 32)),
                        bytes(new Cell(guard.way(), Input.RECEIPT, FIRST, 32))))
            .collect(joining());
  }

  private String sizes() {
    return "| Request | First runs, of the floor | Of hand-written | Replays, of the floor | Of"
        + " hand-written |\n"
        + "|---|--:|--:|--:|--:|\n"
        + SIZES.stream()
            .map(
                size ->
                    Stream.of(FIRST, REPLAY)
                        .map(kind -> new Cell("redis", size.input(), kind, 32))
                        .flatMap(cell -> Stream.of(ratio(cell, "floor"), ratio(cell, "by-hand")))
                        .collect(joining(" | ", "| " + size.label() + " | ", " |\n")))
            .collect(joining());
  }

  private String ratios() {
    return "| Semel on | Against | 32 connections | 256 connections |\n|---|---|--:|--:|\n"
        + RATIOS.stream()
            .map(
                row -> "| %s | %s | %s |\n".formatted(row.label(), ratio(row, 32), ratio(row, 256)))
            .collect(joining());
  }

  private double latency(String way) {
    return results.of(new Cell(way, FIRST, 1), Sample::p50Millis).median();
  }

  private String rate(Cell cell) {
    return has(cell) ? results.of(cell, Sample::perSecond).plain("%,.0f") : "";
  }

  private String bytes(Cell cell) {
    return has(cell) && results.of(cell, Sample::recordBytes).median() > 0
        ? results.of(cell, Sample::recordBytes).plain("%,.0f")
        : "";
  }

  private String ratio(Ratio row, int connections) {
    return ratio(new Cell(row.way(), row.kind(), connections), row.against());
  }

  private String ratio(Cell cell, String way) {
    return has(cell) && has(cell.with(way))
        ? results.rateAgainst(cell, way).withSpread("%.2f")
        : "";
  }

  private boolean has(Cell cell) {
    return results.samples().containsKey(cell);
  }
}
