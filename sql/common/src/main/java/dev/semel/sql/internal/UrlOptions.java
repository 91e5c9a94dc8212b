package dev.semel.sql.internal;

import dev.semel.internal.settings.Values;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The options in a JDBC URL that are the store's, and not the driver's.
 *
 * @param createSchema whether to create the table if it is missing
 * @param poolSize how many transactional runs there can be at a time
 */
public record UrlOptions(boolean createSchema, int poolSize) {
  /** Reads what follows the {@code ?}. Throws {@link IllegalArgumentException} for a bad value. */
  public static UrlOptions parse(String query) {
    String poolSize = option(query, "poolSize", "10");
    if (!poolSize.matches("[1-9]\\d{0,3}")) {
      throw new IllegalArgumentException("poolSize is a number from 1 to 9999");
    }
    return new UrlOptions(
        Values.flag(option(query, "createSchema", "true")), Integer.parseInt(poolSize));
  }

  private static String option(String query, String name, String fallback) {
    Matcher option = Pattern.compile("(?i)(?:^|&)" + name + "=([^&]*)").matcher(query);
    return option.find() ? option.group(1) : fallback;
  }
}
