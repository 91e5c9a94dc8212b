package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a node needs to resume an operation with no caller.
 *
 * @param context what the application's {@code ResumeContext} captured
 * @param arguments each as an operation's result is stored
 */
public record RunInput(String key, Map<String, String> context, List<byte[]> arguments) {
  byte[] encode() {
    var out = new ByteWriter(128).text(key).number(context.size());
    context.forEach((name, value) -> out.text(name).text(value));
    out.number(arguments.size());
    arguments.forEach(out::block);
    return out.toByteArray();
  }

  static RunInput decode(byte[] bytes) {
    var in = new ByteReader(bytes);
    String key = in.text();
    Map<String, String> context = new LinkedHashMap<>();
    for (long left = in.number(); left > 0; left--) {
      context.put(in.text(), in.text());
    }
    List<byte[]> arguments = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      arguments.add(in.block());
    }
    return new RunInput(key, context, arguments);
  }
}
