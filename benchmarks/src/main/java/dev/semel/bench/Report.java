package dev.semel.bench;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The medians of the rounds, as a Markdown table and a chart. */
record Report(Map<Cell, List<Sample>> samples) {
  String table() {
    var table =
        new StringBuilder(
            "| Way | Request | Connections | Requests/s | Against | CPU µs | p50 ms | p99 ms |"
                + " Record bytes |\n"
                + "|---|---|--:|--:|---|--:|--:|--:|--:|\n");
    samples.forEach(
        (cell, rounds) ->
            table.append(
                String.format(
                    Locale.ROOT,
                    "| %s | %s | %d | %s | %s | %s | %s | %s | %s |%n",
                    cell.way(),
                    cell.kind().name().toLowerCase(Locale.ROOT),
                    cell.connections(),
                    figure(rounds, Sample::perSecond, "%,.0f"),
                    ratios(cell),
                    figure(rounds, Sample::cpuMicros, "%.0f"),
                    figure(rounds, Sample::p50Millis, "%.2f"),
                    figure(rounds, Sample::p99Millis, "%.1f"),
                    cell.connections() == 32 && rounds.get(0).recordBytes() > 0
                        ? figure(rounds, Sample::recordBytes, "%,.0f")
                        : "")));
    return table.toString();
  }

  String chart() {
    List<Cell> cells =
        samples.keySet().stream()
            .filter(
                cell ->
                    cell.connections() == 32
                        && cell.kind() != Cell.Kind.GET
                        && cell.way().matches("floor|redis|by-hand"))
            .toList();
    double most = cells.stream().mapToDouble(this::perSecond).max().orElseThrow();
    var svg =
        new StringBuilder(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 240\""
                + " font-family=\"sans-serif\" font-size=\"14\">\n"
                + "<rect width=\"640\" height=\"240\" fill=\"#fff\"/>\n"
                + "<text x=\"10\" y=\"22\" font-weight=\"bold\">Requests a second on Redis, 32"
                + " connections</text>\n");
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      int y = 40 + i * 29 + (cell.kind() == Cell.Kind.REPLAY ? 16 : 0);
      double width = perSecond(cell) / most * 410;
      svg.append(
          String.format(
              Locale.ROOT,
              "<text x=\"10\" y=\"%d\">%s, %s</text><rect x=\"150\" y=\"%d\" width=\"%.0f\""
                  + " height=\"22\" fill=\"%s\"/><text x=\"%.0f\" y=\"%d\">%,.0f</text>%n",
              y + 16,
              cell.kind() == Cell.Kind.FIRST ? "First run" : "Replay",
              cell.way().replace("redis", "Semel").replace('-', ' '),
              y,
              width,
              cell.way().equals("redis") ? "#1f57c3" : "#a3abbb",
              width + 158,
              y + 16,
              perSecond(cell)));
    }
    return svg.append("</svg>\n").toString();
  }

  /**
   * Each is the median of the rounds' own ratios, which a slow spell of the machine disturbs least.
   */
  private String ratios(Cell cell) {
    List<String> baselines =
        switch (cell.way()) {
          case "redis" ->
              cell.kind() == Cell.Kind.GET ? List.of("unguarded") : List.of("floor", "by-hand");
          case "redis-delayed" -> List.of("floor-delayed", "by-hand-delayed");
          case "confirmed" -> List.of("replicated", "redis");
          case "memory", "excluded" -> List.of("unguarded");
          case "transactional" -> List.of("insert", "autocommit");
          case "mysql-transactional" -> List.of("mysql-insert", "mysql-autocommit");
          case "webflux" -> List.of("webflux-floor");
          case "gateway" -> List.of("gateway-unguarded");
          default -> List.of();
        };
    var ratios = new StringJoiner(", ");
    List<Sample> own = requireNonNull(samples.get(cell));
    for (String way : baselines) {
      List<Sample> other = samples.get(new Cell(way, cell.kind(), cell.connections()));
      if (other != null) {
        List<Double> rounds =
            IntStream.range(0, own.size())
                .mapToObj(i -> own.get(i).perSecond() / other.get(i).perSecond())
                .toList();
        ratios.add(figure(rounds, ratio -> ratio, "%.2f") + " " + way.replace("-delayed", ""));
      }
    }
    return ratios.toString();
  }

  private double perSecond(Cell cell) {
    return median(requireNonNull(samples.get(cell)).stream().mapToDouble(Sample::perSecond));
  }

  /** The median, and the median distance of a round from it. */
  static <T> String figure(List<T> rounds, ToDoubleFunction<T> value, String format) {
    double median = median(rounds.stream().mapToDouble(value));
    double spread = median(rounds.stream().mapToDouble(value).map(each -> Math.abs(each - median)));
    return String.format(Locale.ROOT, format + " ±%.0f%%", median, 100 * spread / median);
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
