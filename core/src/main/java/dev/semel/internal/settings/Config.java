package dev.semel.internal.settings;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values that a user gave, checked as they are set: for the whole filter, or for a route. */
public final class Config {
  private static final Pattern ROUTE_SETTING = Pattern.compile("routes\\.([^.]+)\\.(.+)");

  private final @Nullable Config parent;
  private final Map<Setting<?>, String> texts = new HashMap<>();
  private final Map<String, Config> routes = new TreeMap<>();

  public Config() {
    this(null);
  }

  private Config(@Nullable Config parent) {
    this.parent = parent;
  }

  /** Sets a value by its name, which may be {@code routes.<name>.<setting>}. */
  public void set(String name, String text) {
    String plainName = name.strip().toLowerCase(Locale.ROOT);
    Matcher ofRoute = ROUTE_SETTING.matcher(plainName);
    if (!ofRoute.matches()) {
      if (plainName.startsWith("route") && plainName.contains(".")) {
        throw new SettingException(
            "Unknown setting '"
                + name
                + "'. A route's settings are named routes.<name>.<setting>.");
      }
      set(Settings.named(plainName), text);
      return;
    }
    try {
      route(ofRoute.group(1)).set(ofRoute.group(2), text);
    } catch (SettingException e) {
      throw new SettingException("In route '" + ofRoute.group(1) + "': " + e.getMessage(), e);
    }
  }

  public void set(Setting<?> setting, String text) {
    if (!setting.perRoute()) {
      requireTopLevel(setting.name());
    }
    setting.parse(text);
    texts.put(setting, text);
  }

  /** The route of that name, made on first use. It inherits whatever it does not set. */
  public Config route(String name) {
    requireTopLevel("routes");
    return routes.computeIfAbsent(name.toLowerCase(Locale.ROOT), unused -> new Config(this));
  }

  /** Settings that inherit from these, for a handler or an operation that has its own. */
  public Config child() {
    return new Config(this);
  }

  /** A child that also has, as its own, what a child such as this one has set. */
  public Config copy() {
    var copy = new Config(requireNonNullElse(parent, this));
    if (parent != null) {
      copy.texts.putAll(texts);
    }
    return copy;
  }

  public Map<String, Config> routes() {
    return Collections.unmodifiableMap(routes);
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(requireNonNullElse(text(setting), setting.fallback()));
  }

  /** Whether a setting that is one of several words is this word. */
  public boolean is(Setting<String> setting, String word) {
    return get(setting).equals(setting.parse(word));
  }

  /** Whether the user gave a value, here or at the top level. */
  public boolean isSet(Setting<?> setting) {
    return text(setting) != null;
  }

  /** Whether the user gave a value at this very level. */
  public boolean isSetHere(Setting<?> setting) {
    return texts.containsKey(setting);
  }

  /** Whether a route or an annotation gave the value itself, and did not inherit it. */
  public boolean isSetOnRoute(Setting<?> setting) {
    return parent != null && isSetHere(setting);
  }

  /** Whether these are the settings that all routes and operations inherit. */
  public boolean isTopLevel() {
    return parent == null;
  }

  public void requireTopLevel(String name) {
    if (parent != null) {
      throw new SettingException(
          "'" + name + "' holds for the whole filter. Set it outside the route.");
    }
  }

  /** Makes the hook that a setting names by class, if it names one. */
  public <T> @Nullable T hook(Setting<String> setting, Class<T> type) {
    String className = get(setting);
    if (className.isEmpty()) {
      return null;
    }
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      return Class.forName(className, true, loader).asSubclass(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new SettingException(
          "Bad value for '%s': '%s' is not a public class that implements %s and has a public constructor without arguments (%s)"
              .formatted(setting.name(), className, type.getName(), e),
          e);
    }
  }

  private @Nullable String text(Setting<?> setting) {
    String text = texts.get(setting);
    return text != null || parent == null ? text : parent.text(setting);
  }
}
