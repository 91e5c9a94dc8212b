package dev.semel.postgres.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.sql.internal.UrlOptions;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A parsed URL. Its shape is checked here first, as the driver would log a wrong one with its
 * password.
 */
record PostgresUrl(PGSimpleDataSource server, String address, UrlOptions options) {
  private static final String PREFIX = "jdbc:postgresql://";
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile("(?i)jdbc:postgresql://(" + HOST + "(?:," + HOST + ")*/[^/?]*)(?:\\?(.*))?");

  static PostgresUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw wrong();
    }
    if (Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find()) {
      throw new IllegalArgumentException("a % in a PostgreSQL URL must be written as %25");
    }
    String query = requireNonNullElse(url.group(2), "");
    var server = new PGSimpleDataSource();
    try {
      var withDefaults = new StringBuilder(PREFIX + url.group(1) + "?");
      defaults(PREFIX + url.group(1))
          .forEach((name, value) -> withDefaults.append(name + "=" + value + "&"));
      server.setUrl(withDefaults + query);
    } catch (IllegalArgumentException quotesTheUrl) {
      throw wrong();
    }
    return new PostgresUrl(server, url.group(1), UrlOptions.parse(query));
  }

  /**
   * The driver's options for the store's own connections, where a URL does not set them. A URL of a
   * driver that wraps pgjdbc gets none, as the same names may mean something else there.
   */
  static Map<String, String> defaults(String url) {
    Map<String, String> options = new TreeMap<>();
    if (url.startsWith(PREFIX)) {
      options.putAll(Map.of("tcpKeepAlive", "true", "connectTimeout", "2", "loginTimeout", "5"));
      if (url.split("\\?", 2)[0].contains(",")) {
        // While there is no primary, a standby can still replay.
        options.putAll(Map.of("targetServerType", "preferPrimary", "hostRecheckSeconds", "2"));
      }
    }
    return options;
  }

  private static IllegalArgumentException wrong() {
    return new IllegalArgumentException(
        "a PostgreSQL URL looks like"
            + " jdbc:postgresql://host:5432/database?user=name&password=secret");
  }
}
