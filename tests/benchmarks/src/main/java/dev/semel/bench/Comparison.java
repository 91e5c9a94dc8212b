package dev.semel.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Measures another revision's application and this tree's in alternating rounds. Each has a JVM and
 * servers of its own. The system properties are in {@code scripts/bench}.
 */
public final class Comparison {
  private static final List<String> JVM = List.of("-Xms512m", "-Xmx512m", "-XX:+UseParallelGC");

  private record Round(Sample older, Sample ours) {}

  private Comparison() {}

  /** The argument is the other revision's class path. */
  public static void main(String[] arguments) throws IOException {
    var only = Pattern.compile(System.getProperty("only", "^(redis|postgres) (first|replay) 32$"));
    Map<Cell, List<Round>> rounds = new LinkedHashMap<>();
    Testbed.cells().stream()
        .filter(cell -> only.matcher(cell.toString()).find())
        .forEach(cell -> rounds.put(cell, new ArrayList<>()));
    try (var older = new Testbed(arguments[0], JVM);
        var ours = new Testbed(JVM)) {
      long warm = System.nanoTime() + SECONDS.toNanos(Integer.getInteger("warm", 180));
      while (System.nanoTime() < warm) {
        rounds.keySet().forEach(cell -> measure(older, ours, cell, 5, true));
      }
      int seconds = Integer.getInteger("seconds", 1);
      for (int round = 1; round <= Integer.getInteger("rounds", 20); round++) {
        System.err.println("Round " + round);
        boolean olderFirst = round % 2 == 0;
        rounds.forEach((cell, its) -> its.add(measure(older, ours, cell, seconds, olderFirst)));
      }
    }
    print(rounds);
  }

  private static Round measure(
      Testbed older, Testbed ours, Cell cell, int seconds, boolean olderFirst) {
    Sample first = (olderFirst ? older : ours).measure(cell, seconds);
    Sample second = (olderFirst ? ours : older).measure(cell, seconds);
    return olderFirst ? new Round(first, second) : new Round(second, first);
  }

  private static void print(Map<Cell, List<Round>> rounds) {
    System.out.println(
        "| Cell | Its requests/s | This tree's | Rate against it | CPU against it |\n"
            + "|---|--:|--:|--:|--:|");
    rounds.forEach(
        (cell, its) ->
            System.out.printf(
                "| %s | %s | %s | %s | %s |%n",
                cell,
                Figure.of(its, round -> round.older().perSecond()).withSpread("%,.0f"),
                Figure.of(its, round -> round.ours().perSecond()).withSpread("%,.0f"),
                Figure.of(its, r -> r.ours().perSecond() / r.older().perSecond())
                    .withSpread("%.3f"),
                Figure.of(its, r -> r.ours().cpuMicros() / r.older().cpuMicros())
                    .withSpread("%.3f")));
  }
}
