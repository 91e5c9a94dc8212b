package dev.semel.internal.transaction;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** What a connection's URL says of how its driver treats a session. No call makes a round trip. */
public final class DriverUrls {
  private static final Pattern ONE_HOST =
      Pattern.compile("(?i)jdbc:(mysql|mariadb)://[^,(/]*(/[^?]*)?(\\?.*)?");
  private static final Pattern SENDS_AGAIN =
      Pattern.compile("(?i)(transactionReplay|autoReconnect\\w*)(?!\\w|=false)");
  private static final Pattern BALANCED =
      Pattern.compile("(?i)jdbc:[^/]*mysql[^/]*:(loadbalance|replication):");

  private DriverUrls() {}

  /**
   * Whether a driver for MySQL is known to give up when a reply is lost, and send nothing again.
   */
  public static boolean sendsOnce(Connection connection) throws SQLException {
    String url = urlOf(connection);
    return ONE_HOST.matcher(url).matches() && !SENDS_AGAIN.matcher(url).find();
  }

  /** Whether the driver may move on to another session at each commit and rollback. */
  public static boolean changesSessionAtEnd(Connection connection) {
    try {
      return BALANCED.matcher(urlOf(connection)).lookingAt();
    } catch (SQLException closed) {
      return false;
    }
  }

  /** The servers and the database that the connection was opened on, without the options. */
  public static String addressOf(Connection connection) throws SQLException {
    String url = urlOf(connection);
    int options = url.indexOf('?');
    return options < 0 ? url : url.substring(0, options);
  }

  private static String urlOf(Connection connection) throws SQLException {
    return requireNonNullElse(connection.getMetaData().getURL(), "");
  }
}
