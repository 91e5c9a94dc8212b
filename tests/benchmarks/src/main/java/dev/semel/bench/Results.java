package dev.semel.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Every round of every cell. */
record Results(Map<Cell, List<Sample>> samples) {
  Figure of(Cell cell, ToDoubleFunction<Sample> value) {
    return Figure.of(rounds(cell), value);
  }

  /** The median of the rounds' own ratios, which a slow spell of the machine disturbs least. */
  Figure rateAgainst(Cell cell, String way) {
    List<Sample> own = rounds(cell);
    List<Sample> other = rounds(cell.with(way));
    return Figure.of(
        IntStream.range(0, own.size()).boxed().toList(),
        i -> own.get(i).perSecond() / other.get(i).perSecond());
  }

  /** The processor time that a request takes beyond the other way's, in the same manner. */
  double addedMicros(Cell cell, String way) {
    List<Sample> own = rounds(cell);
    List<Sample> other = rounds(cell.with(way));
    return Figure.median(
        IntStream.range(0, own.size())
            .mapToDouble(i -> own.get(i).cpuMicros() - other.get(i).cpuMicros()));
  }

  /** All cells, for the terminal. */
  String table() {
    var table =
        new StringBuilder(
            "| Cell | Requests/s | Against | CPU µs | Of it in stores | p50 ms | p99 ms | Bytes |\n"
                + "|---|--:|---|--:|--:|--:|--:|--:|\n");
    for (Cell cell : samples.keySet()) {
      table.append(
          "| %s | %s | %s | %s | %s | %s | %s | %s |%n"
              .formatted(
                  cell,
                  of(cell, Sample::perSecond).withSpread("%,.0f"),
                  ratios(cell),
                  of(cell, Sample::cpuMicros).withSpread("%.0f"),
                  of(cell, Sample::storeMicros).plain("%.0f"),
                  of(cell, Sample::p50Millis).withSpread("%.2f"),
                  of(cell, Sample::p99Millis).plain("%.1f"),
                  bytes(cell)));
    }
    return table.toString();
  }

  /** All cells, for the data file beside the manual. */
  String csv() {
    var csv =
        new StringBuilder(
            "way,input,request,connections,requests_per_second,spread_percent,cpu_us,store_cpu_us,"
                + "p50_ms,p99_ms,record_bytes\n");
    for (Cell cell : samples.keySet()) {
      csv.append(
          String.format(
              Locale.ROOT,
              "%s,%s,%s,%d,%.0f,%.0f,%.0f,%.0f,%.2f,%.1f,%s\n",
              cell.way(),
              cell.input(),
              cell.request(),
              cell.connections(),
              of(cell, Sample::perSecond).median(),
              of(cell, Sample::perSecond).spread(),
              of(cell, Sample::cpuMicros).median(),
              of(cell, Sample::storeMicros).median(),
              of(cell, Sample::p50Millis).median(),
              of(cell, Sample::p99Millis).median(),
              bytes(cell)));
    }
    return csv.toString();
  }

  /** With one connection there are too few records to outweigh a store's fixed size. */
  private String bytes(Cell cell) {
    Figure bytes = of(cell, Sample::recordBytes);
    return cell.connections() == 32 && bytes.median() > 0 ? bytes.plain("%.0f") : "";
  }

  private String ratios(Cell cell) {
    return cell.baselines().stream()
        .filter(way -> samples.containsKey(cell.with(way)))
        .map(
            way ->
                "%s %s (%+.0f µs)"
                    .formatted(
                        rateAgainst(cell, way).withSpread("%.2f"), way, addedMicros(cell, way)))
        .collect(joining(", "));
  }

  private List<Sample> rounds(Cell cell) {
    return requireNonNull(samples.get(cell), cell.toString());
  }
}
