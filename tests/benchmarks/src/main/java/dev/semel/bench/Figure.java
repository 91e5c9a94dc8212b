package dev.semel.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** The median of the rounds, and the median distance of a round from it, in percent. */
record Figure(double median, double spread) {
  static <T> Figure of(List<T> rounds, ToDoubleFunction<T> value) {
    double median = median(rounds.stream().mapToDouble(value));
    double spread = median(rounds.stream().mapToDouble(value).map(each -> Math.abs(each - median)));
    return new Figure(median, median == 0 ? 0 : 100 * spread / median);
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  String plain(String format) {
    return String.format(Locale.ROOT, format, median);
  }

  String withSpread(String format) {
    return String.format(Locale.ROOT, format + " ±%.0f%%", median, spread);
  }
}
