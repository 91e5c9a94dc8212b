package dev.semel.bench;

import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Times the fingerprint of 1MB and of 10MB of JSON. The two take turns, so that a slow spell of the
 * machine falls on both.
 */
public final class BodyGrowth {
  private static final int WARM_UP_ROUNDS = 10;
  private static final int ROUNDS = 41;

  private BodyGrowth() {}

  public static void main(String[] arguments) {
    System.out.println("| JSON | 1MB | 10MB | Ratio |\n|---|--:|--:|--:|");
    for (Shape shape : Shape.values()) {
      byte[] small = shape.json(1);
      byte[] large = shape.json(10);
      double[] smallMillis = new double[ROUNDS];
      double[] largeMillis = new double[ROUNDS];
      for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        smallMillis[Math.max(round, 0)] = millis(small, 10);
        largeMillis[Math.max(round, 0)] = millis(large, 1);
      }
      System.out.printf(
          Locale.ROOT,
          "| %s | %.1f ms | %.1f ms | %.1f |%n",
          shape.name().toLowerCase(Locale.ROOT),
          Figure.median(DoubleStream.of(smallMillis)),
          Figure.median(DoubleStream.of(largeMillis)),
          Figure.median(
              IntStream.range(0, ROUNDS).mapToDouble(i -> largeMillis[i] / smallMillis[i])));
    }
  }

  private static double millis(byte[] json, int times) {
    long start = System.nanoTime();
    for (int i = 0; i < times; i++) {
      var unused = FingerprintBenchmark.digestOf(json);
    }
    return (System.nanoTime() - start) / 1e6 / times;
  }
}
