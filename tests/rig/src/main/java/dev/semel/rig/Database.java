package dev.semel.rig;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One database of a {@link PostgresServer} or a {@link MySqlServer}. */
public record Database(SqlServer server, int port, String name) {
  public Database(int port, String name) {
    this(SqlServer.POSTGRES, port, name);
  }

  public String url() {
    return url(server.choose("postgresql", System.getProperty("mysql.driver", "mariadb")));
  }

  /** For the driver of that scheme: {@code postgresql}, {@code mysql} or {@code mariadb}. */
  public String url(String driver) {
    String options =
        server.choose(
            "user=postgres&sslmode=disable",
            "user=root&sslMode=DISABLED&allowPublicKeyRetrieval=true");
    return "jdbc:" + driver + "://127.0.0.1:" + port + "/" + name + "?" + options;
  }

  /** The same database, reached through a relay. */
  public Database through(int relayPort) {
    return new Database(server, relayPort, name);
  }

  /** The server's name and version, and the driver's, for a line of results. */
  public String product() {
    return Io.get(
        () -> {
          try (Connection connection = connect()) {
            DatabaseMetaData about = connection.getMetaData();
            return "%s %s with %s %d.%d"
                .formatted(
                    about.getDatabaseProductName(),
                    about.getDatabaseProductVersion().replaceAll("^5\\.5\\.5-|[ -].*", ""),
                    about.getDriverName(),
                    about.getDriverMajorVersion(),
                    about.getDriverMinorVersion());
          }
        });
  }

  public Connection connect() {
    return Io.get(() -> DriverManager.getConnection(url()));
  }

  public void execute(String sql) {
    Io.get(
        () -> {
          try (Connection connection =
                  DriverManager.getConnection(
                      url() + server.choose("", "&allowMultiQueries=true"));
              Statement statement = connection.createStatement()) {
            return statement.execute(sql);
          }
        });
  }

  /** The first column of each row. */
  public List<String> column(String query) {
    return column(query, 1);
  }

  public List<String> column(String query, int number) {
    return Io.get(
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement();
              ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
              values.add(rows.getString(number));
            }
            return values;
          }
        });
  }

  public long number(String query) {
    return Long.parseLong(column(query).get(0));
  }

  public long count(String rows) {
    return number("select count(*) from " + rows);
  }
}
