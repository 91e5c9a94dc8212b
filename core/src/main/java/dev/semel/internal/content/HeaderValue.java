package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A header of the form {@code value; name=text; name="text"}, such as {@code Content-Type}.
 *
 * @param value in lower case
 * @param parameters by name in lower case
 */
public record HeaderValue(String value, Map<String, String> parameters) {
  private static final Pattern PARAMETER =
      Pattern.compile(";\\s*+([^;=\\s]++)\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^;]*+))");

  /** Never fails. What is not a parameter is passed over. */
  public static HeaderValue parse(@Nullable String header) {
    String text = requireNonNullElse(header, "");
    int end = text.indexOf(';');
    String value = (end < 0 ? text : text.substring(0, end)).strip().toLowerCase(Locale.ROOT);
    if (end < 0) {
      return new HeaderValue(value, Map.of());
    }
    Map<String, String> parameters = new HashMap<>();
    for (Matcher next = PARAMETER.matcher(text); next.find(); ) {
      String quoted = next.group(2);
      parameters.putIfAbsent(
          next.group(1).toLowerCase(Locale.ROOT),
          quoted != null ? quoted.replace("\\\"", "\"") : next.group(3).strip());
    }
    return new HeaderValue(value, parameters);
  }

  /** UTF-8 if none is named, and null if the name is illegal or unknown. */
  public @Nullable Charset charset() {
    String name = parameters.get("charset");
    return name == null ? UTF_8 : charset(name);
  }

  /** Null if the name is illegal or unknown. */
  public static @Nullable Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      return null;
    }
  }

  public boolean isJson() {
    return value.equals("application/json") || value.equals("text/json") || value.endsWith("+json");
  }

  public boolean isForm() {
    return value.equals("application/x-www-form-urlencoded");
  }

  public boolean isMultipart() {
    return value.startsWith("multipart/");
  }

  public boolean isMultipartForm() {
    return value.equals("multipart/form-data");
  }
}
