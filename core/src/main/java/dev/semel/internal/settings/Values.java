package dev.semel.internal.settings;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** Parsers for the values of settings. Each failure says what would be right. */
public final class Values {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,15})\\s*([a-z]*)");
  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of("", 1L, "b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30);
  private static final Duration LONGEST = Duration.ofDays(3650);
  public static final List<String> WRITE_METHODS = List.of("POST", "PUT", "PATCH", "DELETE");

  private Values() {}

  static int count(String text) {
    if (!text.matches("[0-9]{1,6}")) {
      throw bad(text, "a whole number from 0 to 999999");
    }
    return Integer.parseInt(text);
  }

  public static boolean flag(String text) {
    return Choice.of("true", "false").apply(text).equals("true");
  }

  public static Function<String, Duration> duration(String least) {
    return text -> {
      Duration value = parseDuration(text);
      if (value.compareTo(parseDuration(least)) < 0 || value.compareTo(LONGEST) > 0) {
        throw bad(text, "between " + least + " and " + LONGEST.toDays() + "d");
      }
      return value;
    };
  }

  public static Function<String, Long> size(String most) {
    String wanted = "a size up to " + most + ", such as 64KB or 10MB";
    return text -> {
      long value = amount(text, BYTES, wanted);
      if (value > amount(most, BYTES, wanted)) {
        throw bad(text, wanted);
      }
      return value;
    };
  }

  /** Items stand between commas or on lines of their own. */
  static <T> Function<String, List<T>> listOf(Function<String, T> item) {
    return text ->
        Arrays.stream(text.split("[,\\r\\n]"))
            .map(String::strip)
            .filter(part -> !part.isEmpty())
            .map(item)
            .distinct()
            .toList();
  }

  static <T> Function<String, List<T>> atLeastOne(Function<String, List<T>> list) {
    return text -> {
      List<T> items = list.apply(text);
      if (items.isEmpty()) {
        throw new IllegalArgumentException("the list is empty");
      }
      return items;
    };
  }

  static String token(String text) {
    return matching(TOKEN.pattern(), text, "a header name");
  }

  static String namespace(String text) {
    return matching("[\\w.:-]{1,64}", text, "1 to 64 letters, digits and . _ : -");
  }

  /** Letter case and spaces around the name do not count. */
  public static String keySpace(String text) {
    return namespace(text.strip()).toLowerCase(Locale.ROOT);
  }

  static String mediaType(String text) {
    return matching("[\\w.+-]+/[\\w.+-]+", text, "a media type such as text/event-stream")
        .toLowerCase(Locale.ROOT);
  }

  static String method(String text) {
    String method = text.toUpperCase(Locale.ROOT);
    if (!WRITE_METHODS.contains(method)) {
      throw bad(
          text,
          "one of "
              + String.join(", ", WRITE_METHODS)
              + ". Did you mean '"
              + Spelling.nearest(method, WRITE_METHODS)
              + "'?");
    }
    return method;
  }

  static Statuses statuses(String text) {
    Set<Integer> single = new HashSet<>();
    Set<Integer> classes = new HashSet<>();
    for (String item : listOf(part -> part.toLowerCase(Locale.ROOT)).apply(text)) {
      matching("[2-5](\\d\\d|xx)", item, "a status such as 429 or a class such as 4xx");
      (item.endsWith("xx") ? classes : single).add(Integer.parseInt(item.replace("xx", "")));
    }
    return new Statuses(Set.copyOf(single), Set.copyOf(classes));
  }

  /** The message never repeats the key. */
  static SecretKey aesKey(String text) {
    String base64 = text.replace('-', '+').replace('_', '/');
    if (!base64.matches("[A-Za-z0-9+/]{22}(==)?|[A-Za-z0-9+/]{32}|[A-Za-z0-9+/]{43}=?")) {
      throw new IllegalArgumentException(
          "each key must be 16, 24 or 32 bytes in base64, as from 'openssl rand -base64 32'");
    }
    return new SecretKeySpec(Base64.getDecoder().decode(base64), "AES");
  }

  private static Duration parseDuration(String text) {
    try {
      return Duration.parse(text);
    } catch (DateTimeParseException notIso) {
      return Duration.ofMillis(
          text.equals("0")
              ? 0
              : amount(text, MILLIS, "a duration such as 500ms, 30s, 24h, 7d or PT1M"));
    }
  }

  private static long amount(String text, Map<String, Long> units, String wanted) {
    Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
    Long unit = amount.matches() ? units.get(amount.group(2)) : null;
    if (unit == null || Long.parseLong(amount.group(1)) > Long.MAX_VALUE / unit) {
      throw bad(text, wanted);
    }
    return Long.parseLong(amount.group(1)) * unit;
  }

  private static String matching(String pattern, String text, String wanted) {
    if (!text.matches(pattern)) {
      throw bad(text, wanted);
    }
    return text;
  }

  static IllegalArgumentException bad(String text, String wanted) {
    return new IllegalArgumentException("'" + text + "' is not " + wanted);
  }
}
