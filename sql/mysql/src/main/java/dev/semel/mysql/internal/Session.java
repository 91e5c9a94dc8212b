package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Sql.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.store.RecordId;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on one connection.
 *
 * @param database the one that holds the tables, or null if that is always the current one
 */
record Session(Connection connection, Server.Traits server, @Nullable String database) {
  private static final Pattern TABLE = Pattern.compile("\\bsemel_(record|step)\\b");

  /** For a statement's text, and a row's other columns. */
  private static final int MARGIN = 4 << 10;

  /** A block has its data in hexadecimal, which costs more than it saves above this size. */
  private static final int MOST_IN_BLOCK = 16 << 10;

  interface Reader<T> {
    T read(ResultSet rows) throws SQLException;
  }

  /** For a statement with no values, some of which cannot be prepared. */
  void execute(String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }

  /** Says how many rows were changed. Data that the server cannot take is refused, never cut. */
  int update(Sql sql) throws SQLException {
    for (int i = 0; i < sql.values().size(); i++) {
      if (sql.values().get(i) instanceof byte[] data && data.length > largestPiece()) {
        return updateInPieces(sql.replacing(i, sql("@semel_data")), data);
      }
    }
    try (PreparedStatement statement = connection.prepareStatement(qualified(sql.text()))) {
      run(statement, sql);
      return statement.getUpdateCount();
    }
  }

  /** Runs statements of which only the last changes rows, and says whether it did. */
  boolean changesAfter(List<String> first, Sql last) throws SQLException {
    if (fitsInBlock(last)) {
      return block(String.join("; ", first) + "; " + last.withLiterals()) > 0;
    }
    for (String statement : first) {
      execute(statement);
    }
    return changes(last);
  }

  /** Whether a statement with many small values can be sent whole. None has over 64 characters. */
  boolean fitsInPacket(Sql sql) {
    return sql.text().length() + 64 * sql.values().size() + sql.dataBytes() <= largestPiece();
  }

  /**
   * Fails at once if another session has locked the key's row. MySQL's shortest wait for a lock is
   * a second, so there it takes a statement to ask. MariaDB's writes fail at once by themselves.
   */
  void requireUnlocked(RecordId id) throws SQLException {
    if (!server.takesBlocks()) {
      var unused =
          finds(sql("select 1 from semel_record where ? for update nowait", Fragments.key(id)));
    }
  }

  /** The text with the database's name before each of Semel's tables. */
  String qualified(String text) {
    return database == null
        ? text
        : TABLE
            .matcher(text)
            .replaceAll(Matcher.quoteReplacement("`" + database.replace("`", "``") + "`.") + "$0");
  }

  /** A driver may call the database a schema. */
  static String currentDatabase(Connection connection) throws SQLException {
    String catalog = connection.getCatalog();
    return catalog == null || catalog.equals("def")
        ? requireNonNullElse(connection.getSchema(), "")
        : catalog;
  }

  boolean fitsInBlock(Sql sql) {
    return server.takesBlocks() && sql.dataBytes() <= Math.min(MOST_IN_BLOCK, largestPiece());
  }

  /**
   * Runs statements in one round trip, up to the first that fails, and says how many rows they
   * changed. A block cannot be prepared with parameters.
   */
  int block(String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.executeUpdate("begin not atomic " + qualified(statements) + "; end");
    }
  }

  boolean changes(Sql sql) throws SQLException {
    return update(sql) > 0;
  }

  <T> T query(Sql sql, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(qualified(sql.text()))) {
      run(statement, sql);
      return reader.read(statement.getResultSet());
    }
  }

  /** Calls the reader on each row. */
  <T> List<T> list(Sql sql, Reader<T> reader) throws SQLException {
    return query(
        sql,
        rows -> {
          List<T> all = new ArrayList<>();
          while (rows.next()) {
            all.add(reader.read(rows));
          }
          return all;
        });
  }

  boolean finds(Sql sql) throws SQLException {
    return query(sql, ResultSet::next);
  }

  boolean holds(Sql condition) throws SQLException {
    return query(sql("select ?", condition), row -> row.next() && row.getBoolean(1));
  }

  /**
   * Lets a locking statement see a row that has changed since the transaction's snapshot. MariaDB
   * may otherwise roll the whole transaction back.
   */
  Sql pastSnapshot(Sql statement) {
    return server.checksSnapshots()
        ? sql("set statement innodb_snapshot_isolation = off for ?", statement)
        : statement;
  }

  /**
   * The lock that a transactional run holds on its key. Names are shared by all databases of a
   * server, ignore case, and have at most 64 characters. Nodes of two releases must agree on it.
   */
  String lockOf(RecordId id) throws SQLException {
    String home = database != null ? database : currentDatabase(connection);
    String name = home.toLowerCase(Locale.ROOT) + " " + id.namespace() + " " + id.reference();
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(name.getBytes(UTF_8));
      return "semel:" + HexFormat.of().formatHex(digest, 0, 24);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A driver may send each byte as two characters. */
  private int largestPiece() {
    return (int) Math.max((server.maxPacket() - MARGIN) / 2, 256);
  }

  private int updateInPieces(Sql sql, byte[] data) throws SQLException {
    if (data.length > server.maxPacket() - MARGIN) {
      throw MySqlErrors.tooLarge(data.length, server.maxPacket());
    }
    try (AutoReset reset = () -> execute("set @semel_data = null")) {
      execute("set @semel_data = _binary ''");
      for (int from = 0; from < data.length; from += largestPiece()) {
        byte[] piece = Arrays.copyOfRange(data, from, Math.min(from + largestPiece(), data.length));
        update(sql("set @semel_data = concat(@semel_data, ?)", piece));
      }
      // If the limit has been lowered since start-up, concat gives null and no error.
      if (!holds(sql("length(@semel_data) = ?", data.length))) {
        throw MySqlErrors.tooLarge(data.length, server.maxPacket());
      }
      return update(sql);
    }
  }

  private interface AutoReset extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private static void run(PreparedStatement statement, Sql sql) throws SQLException {
    for (int i = 0; i < sql.values().size(); i++) {
      statement.setObject(i + 1, sql.values().get(i));
    }
    statement.execute();
  }
}
