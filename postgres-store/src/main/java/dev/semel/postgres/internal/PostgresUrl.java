package dev.semel.postgres.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.settings.Values;
import java.net.URL;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A parsed URL. Its shape is checked here first, as the driver would log a wrong one with its
 * password.
 */
record PostgresUrl(PGSimpleDataSource server, String name, boolean createSchema, int poolSize) {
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
      server.setUrl(
          "jdbc:postgresql://" + url.group(1) + "?tcpKeepAlive=true&connectTimeout=2&" + query);
    } catch (IllegalArgumentException quotesTheUrl) {
      throw wrong();
    }
    String poolSize = option(query, "poolSize", "10");
    if (!poolSize.matches("[1-9]\\d{0,3}")) {
      throw new IllegalArgumentException("poolSize is a number from 1 to 9999");
    }
    return new PostgresUrl(
        server,
        "PostgreSQL at " + url.group(1),
        Values.flag(option(query, "createSchema", "true")),
        Integer.parseInt(poolSize));
  }

  private static String option(String query, String name, String fallback) {
    Matcher option = Pattern.compile("(?i)(?:^|&)" + name + "=([^&]*)").matcher(query);
    return option.find() ? option.group(1) : fallback;
  }

  private static IllegalArgumentException wrong() {
    return new IllegalArgumentException(
        "a PostgreSQL URL looks like"
            + " jdbc:postgresql://host:5432/database?user=name&password=secret");
  }
}
