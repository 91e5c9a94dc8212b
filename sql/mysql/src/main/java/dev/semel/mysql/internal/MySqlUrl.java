package dev.semel.mysql.internal;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.util.DriverDataSource;
import dev.semel.sql.internal.UrlOptions;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * A parsed URL, with a driver for it. Its shape is checked here first, as a driver would quote a
 * wrong one with its password.
 */
record MySqlUrl(DataSource server, String address, UrlOptions options) {
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile(
          "(?i)jdbc:(mysql|mariadb)://(" + HOST + "(?:," + HOST + ")*/[^/?]+)(?:\\?(.*))?");
  private static final Map<String, String> DRIVERS =
      Map.of("mysql", "com.mysql.cj.jdbc.Driver", "mariadb", "org.mariadb.jdbc.Driver");

  /** The scheme chooses the driver. If that one is not there, the other serves. */
  static MySqlUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "a MySQL URL looks like jdbc:mysql://host:3306/database?user=name&password=secret, or the"
              + " same with jdbc:mariadb");
    }
    String query = requireNonNullElse(url.group(3), "");
    for (String scheme : List.of(url.group(1).toLowerCase(Locale.ROOT), "mysql", "mariadb")) {
      Optional<Driver> driver = load(scheme);
      if (driver.isPresent()) {
        String plain = "jdbc:" + scheme + "://" + url.group(2) + driversOptions(query);
        return new MySqlUrl(source(driver.get(), plain), url.group(2), UrlOptions.parse(query));
      }
    }
    throw new IllegalArgumentException(
        "there is no JDBC driver for it. Add the dependency com.mysql:mysql-connector-j or"
            + " org.mariadb.jdbc:mariadb-java-client");
  }

  /**
   * The options for the store's own connections. MySQL's driver would make any host but the first
   * read-only, where the store asks the server itself. A URL of a driver that wraps one of them
   * gets none, as the same names may mean something else there.
   */
  static Map<String, String> defaults(String url) {
    return url.matches("jdbc:(mysql|mariadb):.*")
        ? Map.of("tcpKeepAlive", "true", "connectTimeout", "2000", "failOverReadOnly", "false")
        : Map.of();
  }

  private static String driversOptions(String query) {
    String options =
        Stream.of(query.split("&"))
            .filter(option -> !option.matches("(?i)(createSchema|poolSize)=.*"))
            .collect(Collectors.joining("&"));
    return options.isEmpty() ? "" : "?" + options;
  }

  private static DataSource source(Driver driver, String url) {
    if (url.startsWith("jdbc:mysql")
        && Pattern.compile("%(?!\\p{XDigit}{2})").matcher(url).find()) {
      throw new IllegalArgumentException("for MySQL's driver, a % in a URL must be written as %25");
    }
    var options = new Properties();
    options.putAll(defaults(url));
    // MySQL's driver lets these override the URL.
    options.keySet().removeIf(name -> url.contains(name + "="));
    try {
      var unused = driver.getPropertyInfo(url, new Properties());
    } catch (SQLException | RuntimeException e) {
      throw new IllegalArgumentException(
          "the driver refuses it: " + String.valueOf(e.getMessage()).replace(url, "the URL"));
    }
    return new DriverDataSource(url, driver.getClass().getName(), options, null, null);
  }

  private static Optional<Driver> load(String scheme) {
    ClassLoader loader =
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), MySqlUrl.class.getClassLoader());
    try {
      return Optional.of(
          Class.forName(DRIVERS.get(scheme), true, loader)
              .asSubclass(Driver.class)
              .getConstructor()
              .newInstance());
    } catch (ReflectiveOperationException missing) {
      return Optional.empty();
    }
  }
}
