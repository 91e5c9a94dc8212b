package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.RecordTable;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds, creates and checks the tables, and checks the server's settings. */
final class MySqlTables implements RecordTable {
  private static final Logger log = LoggerFactory.getLogger(MySqlTables.class);
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)");
  private static final Map<String, String> KEYS =
      Map.of(
          "semel_record", "namespace,reference", "semel_step", "namespace,reference,owner,number");

  private final Server server;

  MySqlTables(Server server) {
    this.server = server;
  }

  @Override
  public String script() {
    return "dev/semel/mysql/migration/R__semel_1_record.sql";
  }

  @Override
  public String expectedPlace() {
    return "in the connection's database, with semel_step";
  }

  /** The server makes nodes take turns at {@code create table if not exists}. */
  @Override
  public void lock(Statement statement) {}

  @Override
  public boolean exists(Statement statement) throws SQLException {
    Session session = server.on(statement.getConnection());
    if (session.holds(sql("database() is null"))) {
      throw misconfigured("the URL names no database. Add one, as in jdbc:mysql://host:3306/shop");
    }
    return session.holds(
        sql(
            "count(*) = 2 from information_schema.tables where table_schema = database() and"
                + " table_name in ('semel_record', 'semel_step')"));
  }

  /** A driver sends one statement at a time unless it is told otherwise. */
  @Override
  public void run(Statement statement, String script) throws SQLException {
    for (String one : script.strip().split(";\\s*", 0)) {
      statement.execute(one);
    }
  }

  @Override
  public boolean isCreateDenied(SQLException failure) {
    return MySqlErrors.isDenied(failure);
  }

  @Override
  public void verify(Statement statement) throws SQLException {
    Session session = server.on(statement.getConnection());
    checkSettings(session);
    for (Map.Entry<String, String> table : KEYS.entrySet()) {
      requireRights(session, table.getKey());
      requireShape(session, table.getKey(), table.getValue());
    }
    if (!session.holds(IS_WRITABLE)) {
      log.warn(
          "The database server is read-only, or a replica. Finished keys replay, and new ones are"
              + " refused until it takes writes. If that is not about to happen, connect to the"
              + " primary.");
    }
  }

  private void checkSettings(Session session) throws SQLException {
    Map<String, String> settings = new HashMap<>();
    var unused =
        session.list(
            sql(
                "show variables where variable_name in ('version', 'max_allowed_packet', 'log_bin',"
                    + " 'binlog_format', 'innodb_snapshot_isolation', 'wsrep_on',"
                    + " 'innodb_flush_log_at_trx_commit')"),
            row -> settings.put(row.getString(1), row.getString(2)) == null);
    String version = settings.getOrDefault("version", "");
    requireSkipLocked(version);
    if ("ON".equals(settings.get("log_bin")) && "STATEMENT".equals(settings.get("binlog_format"))) {
      throw misconfigured(
          "binlog_format is STATEMENT, under which InnoDB takes no write at READ COMMITTED. Set it"
              + " to ROW or MIXED.");
    }
    if ("0".equals(settings.get("innodb_flush_log_at_trx_commit"))
        && !"ON".equals(settings.get("wsrep_on"))) {
      throw misconfigured(
          "innodb_flush_log_at_trx_commit is 0, so a crash of the server would lose the claims of"
              + " the last second, and their handlers would run again. Set it to 1.");
    }
    server.learn(
        new Server.Traits(
            Long.parseLong(Objects.requireNonNull(settings.get("max_allowed_packet"))),
            "ON".equals(settings.get("innodb_snapshot_isolation")),
            version.contains("MariaDB"),
            warnOfTablesWithoutRollback(session)),
        session.connection());
  }

  private static void requireSkipLocked(String version) {
    Matcher number = VERSION.matcher(version);
    if (number.lookingAt()
        && Integer.parseInt(number.group(1)) * 100 + Integer.parseInt(number.group(2))
            < (version.contains("MariaDB") ? 1006 : 800)) {
      throw misconfigured(
          "the server is of version " + version + ", and this store needs MySQL 8 or MariaDB 10.6");
    }
  }

  /** Rights may come through roles, which no catalogue shows alike, so each is tried on no row. */
  private static void requireRights(Session session, String table) throws SQLException {
    List<String> missing = new ArrayList<>();
    for (String attempt :
        List.of(
            "select 1 from %s where false",
            "insert ignore into %s (owner) select 0 from dual where false",
            "update %s set owner = 0 where false",
            "delete from %s where false")) {
      try {
        session.execute(attempt.formatted(table));
      } catch (SQLException e) {
        if (MySqlErrors.isDenied(e)) {
          missing.add(attempt.substring(0, attempt.indexOf(' ')));
        } else if (!MySqlErrors.isReadOnly(e)) {
          throw e;
        }
      }
    }
    if (!missing.isEmpty()) {
      String user =
          session.query(sql("select current_user()"), row -> row.next() ? row.getString(1) : "");
      throw misconfigured(
          "a right is missing. Run: grant %s on %s to '%s'"
              .formatted(String.join(", ", missing), table, user.replaceFirst("(.*)@", "$1'@'")));
    }
  }

  private static void requireShape(Session session, String table, String key) throws SQLException {
    Sql named = sql("table_schema = database() and table_name = ?", table);
    if (!session.holds(sql("engine = 'InnoDB' from information_schema.tables where ?", named))) {
      throw misconfigured(
          "the table %1$s is not InnoDB, so it cannot roll back. Run: alter table %1$s engine = InnoDB"
              .formatted(table));
    }
    if (!session.holds(
        sql(
            "group_concat(column_name order by seq_in_index) = ? from information_schema.statistics"
                + " where ? and index_name = 'PRIMARY'",
            key,
            named))) {
      throw misconfigured("the table " + table + " needs the primary key (" + key + ")");
    }
    if (!session.holds(
        sql(
            "count(*) = 3 from information_schema.columns where ? and (column_name = 'data' and"
                + " data_type = 'longblob' or column_name in ('namespace', 'reference') and"
                + " data_type = 'varbinary' and character_maximum_length >= 64)",
            named))) {
      throw misconfigured(
          "the table %1$s could cut a response or confuse two keys. Run: alter table %1$s modify data longblob not null, modify namespace varbinary(64) not null, modify reference varbinary(64) not null"
              .formatted(table));
    }
  }

  /** Returns their names. */
  private static List<String> warnOfTablesWithoutRollback(Session session) throws SQLException {
    List<String> tables =
        session.list(
            sql(
                "select table_name from information_schema.tables where table_schema = database()"
                    + " and engine <> 'InnoDB' and table_type <> 'SEQUENCE' limit 10"),
            row -> row.getString(1));
    if (!tables.isEmpty()) {
      log.warn(
          "These tables are not InnoDB: {}. A rollback does not undo a write to one, so"
              + " transactional runs and inTransaction steps are refused. To have those, convert"
              + " them: alter table ... engine = InnoDB",
          String.join(", ", tables));
    }
    return tables;
  }

  private static StoreException misconfigured(String message) {
    return new StoreException(StoreException.Kind.MISCONFIGURED, message);
  }
}
