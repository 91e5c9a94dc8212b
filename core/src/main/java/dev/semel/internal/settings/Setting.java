package dev.semel.internal.settings;

import java.util.function.Function;

/**
 * One setting.
 *
 * @param fallback the default, as a user would write it
 * @param perRoute whether a route may have a value of its own
 * @param parser reads a trimmed value, or throws {@link IllegalArgumentException} with the cure
 */
public record Setting<T>(
    String name,
    String fallback,
    boolean perRoute,
    Function<String, T> parser,
    String description) {

  /** The default, parsed. */
  public T initial() {
    return parse(fallback);
  }

  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new SettingException("Bad value for '" + name + "': " + e.getMessage(), e);
    }
  }
}
