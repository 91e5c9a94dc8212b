package dev.semel.demo;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Spelling;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The command line: {@code --name=value} or {@code --name value}. */
record Flags(String host, int port, boolean help, Map<String, String> settings) {

  static Flags parse(String[] arguments) {
    Map<String, String> values = new LinkedHashMap<>();
    for (var rest = new ArrayDeque<>(List.of(arguments)); !rest.isEmpty(); ) {
      String[] flag = rest.remove().split("=", 2);
      String name = flag[0].toLowerCase(Locale.ROOT);
      if (name.equals("--help") || name.equals("-h")) {
        return new Flags("", 0, true, Map.of());
      }
      if (!name.startsWith("--")) {
        throw new IllegalArgumentException(
            "Each argument is a flag such as --port=8080. See --help.");
      }
      requireKnown(name.substring(2));
      if (flag.length == 1 && (rest.isEmpty() || rest.element().startsWith("--"))) {
        throw new IllegalArgumentException(name + " needs a value. See --help.");
      }
      values.put(name.substring(2), (flag.length == 2 ? flag[1] : rest.remove()).strip());
    }
    String host = requireNonNullElse(values.remove("host"), "127.0.0.1");
    String port = requireNonNullElse(values.remove("port"), "8080");
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > 65535) {
      throw new IllegalArgumentException(
          "--port takes a number from 0 to 65535, not '" + port + "'.");
    }
    return new Flags(host, Integer.parseInt(port), false, values);
  }

  static String usage() {
    var text =
        new StringBuilder(
            "Semel's demo server. Flags are written --name=value or --name value.\n\n");
    BiConsumer<String, String> entry =
        (flag, meaning) ->
            text.append("  --").append(flag).append("\n      ").append(meaning).append('\n');
    entry.accept("port=8080", "The port to listen on; 0 takes a free one.");
    entry.accept("host=127.0.0.1", "The address to listen on.");
    Settings.all()
        .forEach(
            setting ->
                entry.accept(setting.name() + "=" + setting.fallback(), setting.description()));
    entry.accept(
        "routes.<name>.<setting>=", "A setting for one route: payments, publications or users.");
    entry.accept("help", "Shows this.");
    return text.append(
            "\n"
                + "The values are the library's defaults. The demo itself sets hash-window=1m and\n"
                + "exclude-paths=/unguarded/**,/orders/**, and gives its routes their keys.\n")
        .toString();
  }

  private static void requireKnown(String name) {
    List<String> known =
        Stream.concat(Stream.of("port", "host", "help"), Settings.all().stream().map(Setting::name))
            .toList();
    if (!known.contains(name) && !name.startsWith("routes.")) {
      throw new IllegalArgumentException(
          "Unknown flag --" + name + ". Did you mean --" + Spelling.nearest(name, known) + "?");
    }
  }
}
