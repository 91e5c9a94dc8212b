package dev.semel.bench;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Prints the application's live heap over a million first runs on Redis. */
public final class Heap {
  private Heap() {}

  public static void main(String[] jvmOptions) throws IOException {
    var cell = new Cell("redis", Cell.Kind.FIRST, 32);
    try (var testbed = new Testbed(List.of(jvmOptions))) {
      for (long runs = 0; runs < 1_050_000; ) {
        var unused = testbed.measure(cell, 20);
        runs = testbed.number("/runs");
        System.out.printf(
            Locale.ROOT,
            "Live heap after %,d first runs: %.1f MB%n",
            runs,
            testbed.number("/heap") / 1e6);
      }
    }
  }
}
