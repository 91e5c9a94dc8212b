package dev.semel.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.StringJoiner;
import java.util.function.IntFunction;

/** The kinds of JSON that are hardest to fingerprint. */
enum Shape {
  WIDE,
  DEEP,
  NUMBERS,
  STRING;

  byte[] json(int megabytes) {
    int size = megabytes << 20;
    String text =
        switch (this) {
          case WIDE ->
              joined(
                  size, "{", i -> "\"" + Integer.toHexString(i * 0x9E3779B1) + "\":" + i % 10, "}");
          case DEEP ->
              joined(size, "[", i -> "{\"b\":1,\"a\":".repeat(990) + "0" + "}".repeat(990), "]");
          case NUMBERS -> joined(size, "[", i -> "1." + "7".repeat(size / 4) + "00e5", "]");
          case STRING -> "\"" + "x".repeat(size) + "\"";
        };
    return text.getBytes(UTF_8);
  }

  private static String joined(int size, String start, IntFunction<String> item, String end) {
    var text = new StringJoiner(",", start, end);
    for (int i = 0; text.length() < size; i++) {
      text.add(item.apply(i));
    }
    return text.toString();
  }
}
