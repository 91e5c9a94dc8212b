package dev.semel.internal.http;

import dev.semel.internal.content.KeyValues;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a key that is bare, or a string of RFC 9651 whose parameters are ignored. */
final class KeyHeader {
  private static final String TEXT = "(?:[ !#-\\[\\]-~]|\\\\[\"\\\\])*+";
  private static final String ITEM =
      String.join(
          "|",
          "\"" + TEXT + "\"",
          "-?\\d{1,12}\\.\\d{1,3}",
          "@?-?\\d{1,15}",
          "[A-Za-z*][\\w!#$%&'*+.^`|~:/-]*+",
          ":[A-Za-z0-9+/=]*+:",
          "\\?[01]",
          "%\"[ !#-~]*+\"");
  private static final Pattern QUOTED =
      Pattern.compile("\"(" + TEXT + ")\"(?:; *+[a-z*][a-z0-9_.*-]*+(?:=(?:" + ITEM + "))?)*+");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

  private KeyHeader() {}

  /** The key that all lines of the header agree on, or null if there are none. */
  static @Nullable String read(List<String> lines) throws BadRequest {
    String key = null;
    for (String line : lines) {
      String next = parse(line.strip());
      if (key != null && !key.equals(next)) {
        throw BadRequest.keyInvalid("The key was sent twice, with two values.");
      }
      key = next;
    }
    return key;
  }

  private static String parse(String value) throws BadRequest {
    String key = value.startsWith("\"") ? unquote(value) : bare(value);
    if (key.isBlank()) {
      throw BadRequest.keyInvalid("The key is empty.");
    }
    if (key.length() > KeyValues.MAX_LENGTH) {
      throw BadRequest.keyInvalid("The key is over " + KeyValues.MAX_LENGTH + " characters.");
    }
    return key;
  }

  private static String unquote(String value) throws BadRequest {
    Matcher quoted = QUOTED.matcher(value);
    if (!quoted.matches()) {
      throw BadRequest.keyInvalid("The key starts with a quote, but is not a well-formed string.");
    }
    return ESCAPE.matcher(quoted.group(1)).replaceAll("$1");
  }

  private static String bare(String value) throws BadRequest {
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) <= ' ' || value.charAt(i) > '~') {
        throw BadRequest.keyInvalid(
            "The key holds a space, or a character that is not visible ASCII.");
      }
    }
    return value;
  }
}
