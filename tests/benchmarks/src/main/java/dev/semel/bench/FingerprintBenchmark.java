package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The digest of JSON: the order, and 1MB of each {@link Shape}. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
public class FingerprintBenchmark {
  @Param({"ORDER", "WIDE", "DEEP", "NUMBERS", "STRING"})
  public String shape = "";

  private byte[] json = {};

  @Setup
  public void write() {
    json = shape.equals("ORDER") ? Order.json() : Shape.valueOf(shape).json(1);
  }

  @Benchmark
  public JsonValue digest() {
    return digestOf(json);
  }

  static JsonValue digestOf(byte[] json) {
    return requireNonNull(JsonDigest.of(json, UTF_8, FieldRules.NONE, new KeyValues()));
  }
}
