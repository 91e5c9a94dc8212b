package dev.semel.internal.json;

import java.lang.reflect.Constructor;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spring's {@code ResponseStatusException}, which is a common way to refuse. Its fields do not
 * survive JSON, but its message has the status and the reason from which they are made.
 */
final class StatusException {
  private static final String NAME = "org.springframework.web.server.ResponseStatusException";
  private static final Pattern MESSAGE = Pattern.compile("(?s)(\\d{3})[^\"]*(?:\"(.*)\")?");

  private StatusException() {}

  /** That class, or null if the type does not extend it. */
  static @Nullable Class<?> baseOf(Class<?> type) {
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
        .filter(each -> each.getName().equals(NAME))
        .findFirst()
        .orElse(null);
  }

  static Constructor<?> constructorOf(Class<?> base) throws NoSuchMethodException {
    return base.getConstructor(int.class, String.class, Throwable.class);
  }

  /** Throws {@link IllegalStateException} if the message has another form. */
  static @Nullable Object[] argumentsFor(@Nullable String message, @Nullable Throwable cause) {
    Matcher parts = MESSAGE.matcher(String.valueOf(message));
    var unused = parts.matches();
    return new @Nullable Object[] {Integer.valueOf(parts.group(1)), parts.group(2), cause};
  }
}
