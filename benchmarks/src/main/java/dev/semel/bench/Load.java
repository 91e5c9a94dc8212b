package dev.semel.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Measures every cell in alternating rounds. The system properties are in {@code scripts/bench}.
 */
public final class Load {
  private Load() {}

  public static void main(String[] jvmOptions) throws IOException {
    boolean reactive = Boolean.getBoolean("reactive");
    List<Cell> cells =
        (reactive ? ReactiveBed.cells() : Cell.all())
            .stream()
                .filter(
                    cell ->
                        Pattern.compile(System.getProperty("only", ""))
                            .matcher(cell.toString())
                            .find())
                .toList();
    Map<Cell, List<Sample>> samples = new LinkedHashMap<>();
    cells.forEach(cell -> samples.put(cell, new ArrayList<>()));
    try (Bed testbed =
        reactive ? new ReactiveBed(List.of(jvmOptions)) : new Testbed(List.of(jvmOptions))) {
      warmUp(testbed, cells);
      for (int round = 1; round <= Integer.getInteger("rounds", 15); round++) {
        System.err.println("Round " + round);
        List<Cell> order = new ArrayList<>(cells);
        if (round % 2 == 0) {
          Collections.reverse(order);
        }
        order.forEach(
            cell ->
                requireNonNull(samples.get(cell))
                    .add(measure(testbed, cell, Integer.getInteger("seconds", 2))));
      }
      var report = new Report(samples);
      System.out.println(report.table());
      if (!reactive && System.getProperty("only") == null) {
        Files.writeString(Path.of("benchmarks/target/throughput.svg"), report.chart());
      }
    }
  }

  private static Sample measure(Bed testbed, Cell cell, int seconds) {
    try {
      return testbed.measure(cell, seconds);
    } catch (IllegalStateException e) {
      throw new IllegalStateException(testbed.logs(), e);
    }
  }

  private static void warmUp(Bed testbed, List<Cell> cells) {
    long end = System.nanoTime() + SECONDS.toNanos(Integer.getInteger("warm", 300));
    while (System.nanoTime() < end) {
      for (Cell cell :
          cells.stream().map(cell -> new Cell(cell.way(), cell.kind(), 8)).distinct().toList()) {
        var unused = measure(testbed, cell, 2);
      }
    }
  }
}
