package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The digest of JSON: the order, and the worst shapes at two sizes. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
public class FingerprintBenchmark {
  @Param({
    "order",
    "wide 1",
    "wide 10",
    "deep 1",
    "deep 10",
    "numbers 1",
    "numbers 10",
    "string 1",
    "string 10"
  })
  public String shape = "";

  private byte[] json = {};

  @Setup
  public void write() {
    if (shape.equals("order")) {
      json = Order.json();
      return;
    }
    int size = Integer.parseInt(shape.replaceAll("\\D", "")) << 20;
    String text =
        switch (shape.replaceAll("[^a-z]", "")) {
          case "wide" ->
              joined(
                  size, "{", i -> "\"" + Integer.toHexString(i * 0x9E3779B1) + "\":" + i % 10, "}");
          case "deep" ->
              joined(size, "[", i -> "{\"b\":1,\"a\":".repeat(990) + "0" + "}".repeat(990), "]");
          case "numbers" -> joined(size, "[", i -> "1." + "7".repeat(size / 4) + "00e5", "]");
          default -> "\"" + "x".repeat(size) + "\"";
        };
    json = text.getBytes(UTF_8);
  }

  @Benchmark
  public JsonValue digest() {
    return requireNonNull(JsonDigest.of(json, UTF_8, FieldRules.NONE, new KeyValues()));
  }

  private static String joined(int size, String start, IntFunction<String> item, String end) {
    var text = new StringJoiner(",", start, end);
    for (int i = 0; text.length() < size; i++) {
      text.add(item.apply(i));
    }
    return text.toString();
  }
}
