package dev.semel.rest.internal.quarkus;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Values;
import dev.semel.rest.internal.Guard;
import dev.semel.rest.internal.OnCall;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.ConfigValue;

/** Reads the settings from the properties that start with {@code semel.}. */
final class QuarkusSettings {
  private static final Pattern PROPERTY = Pattern.compile("semel\\.(routes\\.[^.]+\\.)?(.+)");

  private QuarkusSettings() {}

  static OnCall onCall(org.eclipse.microprofile.config.Config source, Supplier<Guard> guard) {
    List<String> roles =
        source.getOptionalValues("semel.operators.roles", String.class).orElse(List.of());
    return new OnCall(
        guard,
        roles.isEmpty()
            ? null
            : user -> roles.stream().map(String::strip).anyMatch(user::isUserInRole),
        source
            .getOptionalValue("semel.operators.read-only", String.class)
            .map(Values::flag)
            .orElse(false));
  }

  static Config read(org.eclipse.microprofile.config.Config source) {
    // A source, such as a vault, may hold properties that it does not list.
    Set<String> names = new TreeSet<>();
    Settings.all().forEach(setting -> names.add(setting.name()));
    for (String property : source.getPropertyNames()) {
      Matcher parts = PROPERTY.matcher(property);
      if (parts.matches()) {
        // The variable SEMEL_MISSING_KEY is listed as semel.missing.key.
        names.add(requireNonNullElse(parts.group(1), "") + parts.group(2).replace('.', '-'));
      }
    }
    names.removeAll(Set.of("operators-roles", "operators-read-only"));
    var config = new Config();
    for (String name : names) {
      ConfigValue value = source.getConfigValue("semel." + name);
      if (value.getValue() != null) {
        config.set(name, value.getValue());
      } else if (value.getSourceName() != null
          || Settings.all().stream().noneMatch(known -> known.name().equals(name))) {
        throw new SettingException(
            "Cannot read 'semel." + name + "'. Check its name, and the variables in its value.");
      }
    }
    return config;
  }
}
