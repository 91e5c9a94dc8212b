package dev.semel.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.rig.Io;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/**
 * Measures every cell in alternating rounds. The system properties are in {@code scripts/bench}.
 */
public final class Load {
  private final Map<Cell, List<Sample>> samples = new LinkedHashMap<>();
  private final Pattern only = Pattern.compile(System.getProperty("only", ""));

  private Load() {}

  public static void main(String[] arguments) throws IOException {
    List<String> jvmOptions = List.of(arguments);
    boolean wide = Boolean.getBoolean("wide");
    var load = new Load();
    load.run(wide ? Testbed.wideCells() : Testbed.cells(), 130, () -> new Testbed(jvmOptions));
    // Reactor's code takes the JIT compiler long, when the load leaves it little of two cores.
    load.run(ReactiveBed.webFluxCells(wide), 120, () -> new ReactiveBed(jvmOptions));
    load.run(ReactiveBed.gatewayCells(wide), 120, () -> new ReactiveBed(jvmOptions));
    load.run(
        wide ? MvcBed.cells() : SpringBed.cells(),
        60,
        () -> wide ? new MvcBed(jvmOptions) : new SpringBed(jvmOptions));
    var results = new Results(load.samples);
    System.out.println(results.table());
    if (!wide && load.only.pattern().isEmpty()) {
      new Manual(results).writeTo(Path.of("docs"));
    }
  }

  private void run(List<Cell> all, int warmSeconds, Callable<Bed> opening) {
    List<Cell> order = new ArrayList<>(all);
    order.removeIf(cell -> !only.matcher(cell.toString()).find());
    if (order.isEmpty()) {
      return;
    }
    order.forEach(cell -> samples.put(cell, new ArrayList<>()));
    try (Bed bed = Io.get(opening)) {
      warmUp(bed, order, Integer.getInteger("warm", warmSeconds));
      for (int round = 1; round <= Integer.getInteger("rounds", 7); round++) {
        System.err.println("Round " + round);
        for (Cell cell : order) {
          Sample sample = measure(bed, cell, Integer.getInteger("seconds", 1));
          requireNonNull(samples.get(cell)).add(sample);
        }
        Collections.reverse(order);
      }
    }
  }

  private static Sample measure(Bed bed, Cell cell, int seconds) {
    try {
      return bed.measure(cell, seconds);
    } catch (IllegalStateException e) {
      throw new IllegalStateException(bed.logs(), e);
    }
  }

  private static void warmUp(Bed bed, List<Cell> cells, int seconds) {
    List<Cell> light = cells.stream().map(cell -> cell.at(8)).distinct().toList();
    long end = System.nanoTime() + SECONDS.toNanos(seconds);
    for (int i = 0; System.nanoTime() < end; i++) {
      var unused = measure(bed, light.get(i % light.size()), 1);
    }
  }
}
