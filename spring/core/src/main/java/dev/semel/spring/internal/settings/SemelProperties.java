package dev.semel.spring.internal.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The {@code semel.*} properties, in any of Spring's spellings, checked against the catalogue of
 * settings.
 */
public final class SemelProperties {
  private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("semel");

  private final Map<String, Setting<?>> known = new TreeMap<>();
  private final Config config = new Config();
  private final Binder binder;

  public SemelProperties(Environment environment) {
    binder = Binder.get(environment);
    Stream.concat(Settings.all().stream(), StarterSettings.all().stream())
        .forEach(setting -> known.put(setting.name().replace("-", ""), setting));
    // Unlike a filter's mapping, a dependency does not say what is to be guarded.
    config.set(Settings.PATHS, "");
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        boolean isShared = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        names.stream().filter(PREFIX::isAncestorOf).forEach(name -> read(name, isShared));
      }
    }
    known.values().forEach(setting -> copy("semel.", setting, config));
  }

  public Config config() {
    return config;
  }

  /** Reads one property without checking the rest, as a condition must. */
  public static <T> T peek(Environment environment, Setting<T> setting) {
    return setting.parse(
        requireNonNullElse(
            text(Binder.get(environment), "semel." + setting.name()), setting.fallback()));
  }

  /** The environment also holds variables that are no settings, such as SEMEL_REDIS_PASSWORD. */
  private void read(ConfigurationPropertyName name, boolean isShared) {
    boolean inRoute =
        name.getNumberOfElements() > 3
            && name.getElement(1, ConfigurationPropertyName.Form.UNIFORM).equals("routes");
    String word =
        IntStream.range(inRoute ? 3 : 1, name.getNumberOfElements())
            .filter(i -> !name.isNumericIndex(i))
            .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.UNIFORM))
            .collect(Collectors.joining());
    Setting<?> setting = known.get(word);
    if (setting == null) {
      String nearest = Settings.nearest(word, known.keySet());
      if (!isShared || inRoute || Settings.isNearMiss(word, nearest)) {
        throw new SettingException(
            word.startsWith("route")
                ? "Unknown property '"
                    + name
                    + "'. A route's properties are named semel.routes.<name>.<setting>."
                : "Unknown property '"
                    + name
                    + "'. Did you mean '"
                    + name.chop(inRoute ? 3 : 1)
                    + "."
                    + requireNonNull(known.get(nearest)).name()
                    + "'?");
      }
    } else if (inRoute) {
      copy(
          name.chop(3) + ".",
          setting,
          config.route(name.getElement(2, ConfigurationPropertyName.Form.UNIFORM)));
    } else if (text(binder, "semel." + setting.name()) == null) {
      throw new SettingException(
          "Unknown property '" + name + "'. Did you mean 'semel." + setting.name() + "'?");
    }
  }

  private void copy(String prefix, Setting<?> setting, Config target) {
    String text = text(binder, prefix + setting.name());
    try {
      if (text != null) {
        target.set(setting, text);
      }
    } catch (SettingException e) {
      throw new SettingException(prefix + setting.name() + ": " + e.getMessage(), e);
    }
  }

  /** A list may be one text with commas, or a YAML sequence. */
  private static @Nullable String text(Binder binder, String name) {
    return binder
        .bind(name, Bindable.listOf(String.class))
        .map(items -> String.join(",", items))
        .orElse(null);
  }
}
