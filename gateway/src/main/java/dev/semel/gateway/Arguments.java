package dev.semel.gateway;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.internal.settings.StarterSettings;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads flags, environment variables and the configuration file into texts, by the names of their
 * settings.
 */
final class Arguments {
  /** Every setting that the gateway takes, by name. */
  static final Map<String, Setting<?>> KNOWN =
      Stream.<List<? extends Setting<?>>>of(
              GatewaySettings.all(),
              Settings.all(),
              List.of(StarterSettings.ENABLED, StarterSettings.DERIVED_KEY_HEADER))
          .<Setting<?>>flatMap(List::stream)
          .collect(Collectors.toUnmodifiableMap(Setting::name, Function.identity()));

  private static final Pattern OF_ROUTE = Pattern.compile("routes\\.([a-z0-9][a-z0-9-]*)\\.(.+)");

  /** Kubernetes sets SEMEL_PORT to such a value where a Service is named semel. */
  private static final Pattern SERVICE_LINK = Pattern.compile("(tcp|udp|sctp)://");

  private Arguments() {}

  /** A flag overrules a variable, and a variable the file. */
  static Map<String, String> withFile(List<String> flags, Map<String, String> environment) {
    Map<String, String> given = read(flags, environment);
    String file = given.getOrDefault(GatewaySettings.CONFIG.name(), "");
    Map<String, String> texts = new TreeMap<>();
    if (!file.isEmpty()) {
      try {
        ConfigFile.read(file).forEach((name, text) -> texts.put(nameOfFlag("--" + name), text));
      } catch (SettingException e) {
        throw new SettingException("In " + file + ": " + e.getMessage(), e);
      }
    }
    texts.putAll(given);
    return texts;
  }

  static Map<String, String> read(List<String> flags, Map<String, String> environment) {
    Map<String, String> texts = new TreeMap<>();
    environment.forEach(
        (variable, text) -> {
          boolean isLink = variable.contains("_PORT") && SERVICE_LINK.matcher(text).lookingAt();
          String name = isLink ? null : nameOfVariable(variable);
          if (name != null) {
            texts.put(name, text.strip());
          }
        });
    Set<String> given = new HashSet<>();
    for (var rest = new ArrayDeque<>(flags); !rest.isEmpty(); ) {
      String[] flag = rest.remove().split("=", 2);
      String name = nameOfFlag(flag[0]);
      if (!given.add(name)) {
        throw new SettingException(
            "--" + name + " is given twice. Give it once, with commas if it takes a list.");
      }
      if (flag.length == 2) {
        texts.put(name, flag[1].strip());
      } else if (!rest.isEmpty() && !rest.element().startsWith("--")) {
        texts.put(name, rest.remove().strip());
      } else if (KNOWN.containsKey(name) && KNOWN.get(name).fallback().equals("false")) {
        texts.put(name, "true");
      } else {
        throw new SettingException("--" + name + " needs a value. See --help.");
      }
    }
    return texts;
  }

  private static String nameOfFlag(String flag) {
    if (!flag.startsWith("--")) {
      throw new SettingException(
          "Each argument is a flag such as --port 8080. Put quotes around a value with * or a"
              + " space in it. See --help.");
    }
    String name =
        flag.substring(2).toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^semel\\.", "");
    Matcher ofRoute = OF_ROUTE.matcher(name);
    if (ofRoute.matches()) {
      return inRoute(ofRoute.group(1), ofRoute.group(2));
    }
    if (KNOWN.containsKey(name)) {
      return name;
    }
    throw new SettingException(
        "Unknown flag "
            + flag
            + (name.startsWith("route")
                ? ". A route's flags are --routes.<name>.<setting>, as in --routes.pay.paths."
                : ". Did you mean --" + Settings.nearest(name, KNOWN.keySet()) + "?"));
  }

  /** Null for a variable that is meant for something else, such as SEMEL_REDIS_PASSWORD. */
  private static @Nullable String nameOfVariable(String variable) {
    String words = variable.toLowerCase(Locale.ROOT).replace('_', '-');
    if (!words.startsWith("semel-")) {
      return null;
    }
    String name = words.substring("semel-".length());
    if (name.startsWith("route")) {
      return Settings.all().stream()
          .map(Setting::name)
          .sorted(Comparator.comparing(String::length).reversed())
          .flatMap(
              setting ->
                  Pattern.compile("^routes-([a-z0-9-]+)-" + setting.replace("-", "-?") + "$")
                      .matcher(name)
                      .results()
                      .map(match -> inRoute(match.group(1), setting)))
          .findFirst()
          .orElseThrow(
              () ->
                  new SettingException(
                      "Unknown variable "
                          + variable
                          + ". A route's variables are SEMEL_ROUTES_<NAME>_<SETTING>, as in"
                          + " SEMEL_ROUTES_PAY_PATHS."));
    }
    for (String known : KNOWN.keySet()) {
      if (known.replace("-", "").equals(name.replace("-", ""))) {
        return known;
      }
    }
    String nearest = Settings.nearest(name, KNOWN.keySet());
    if (Settings.isNearMiss(name, nearest)) {
      throw new SettingException(
          "Unknown variable %s. Did you mean SEMEL_%s?"
              .formatted(variable, nearest.toUpperCase(Locale.ROOT).replace('-', '_')));
    }
    return null;
  }

  /** As in Spring, dashes do not count in a route's name. */
  private static String inRoute(String route, String setting) {
    return "routes." + route.replace("-", "") + "." + setting;
  }
}
