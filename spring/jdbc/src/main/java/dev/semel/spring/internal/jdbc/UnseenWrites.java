package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.DatabaseFamily;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Fails a service with a transaction of its own that has read what the request may have written
 * before it, or before the service that calls it. Without Semel's transaction those rows would have
 * been committed by then.
 */
interface UnseenWrites {
  UnseenWrites NONE = () -> {};

  /**
   * The tables that this session has locked on PostgreSQL, up to a condition. A query locks its
   * tables for sharing, and an update or a delete locks their indexes for writing, which an insert
   * does not keep.
   */
  String LOCKED =
      "select distinct coalesce(i.indrelid, l.relation)::regclass::text from pg_locks l left join"
          + " pg_index i on i.indexrelid = l.relation where l.pid = pg_backend_pid() and l.relation"
          + " is not null and ";

  /** Comes before the service's commit. */
  void requireNoneRead() throws SQLException;

  /**
   * Notes what the request has written so far.
   *
   * @param request the connection of Semel's transaction
   * @param service that of the service's own, which has just begun
   * @param afterWriter whether the request may have written, which only MySQL has to be told
   */
  static UnseenWrites of(Connection request, Connection service, boolean afterWriter)
      throws SQLException {
    if (DatabaseFamily.of(request) != DatabaseFamily.MYSQL) {
      List<String> written = column(request, LOCKED + "mode = 'RowExclusiveLock'", 1);
      written.removeIf(table -> table.contains("semel_"));
      return written.isEmpty() ? NONE : () -> requireApart(written, service);
    }
    if (!afterWriter) {
      return NONE;
    }
    // MySQL does not say which tables a transaction has used.
    List<String> before = countReads(service);
    return () -> {
      if (!countReads(service).equals(before)) {
        throw refusal("rows");
      }
    };
  }

  private static void requireApart(List<String> written, Connection service) throws SQLException {
    List<String> read =
        column(
            service,
            LOCKED
                + "(mode = 'AccessShareLock' or indrelid is not null and mode ="
                + " 'RowExclusiveLock')",
            1);
    read.retainAll(written);
    if (!read.isEmpty()) {
      throw refusal(String.join(" and ", read));
    }
  }

  private static List<String> countReads(Connection connection) throws SQLException {
    return column(
        connection,
        "show session status where variable_name in ('Handler_read_key', 'Handler_read_first',"
            + " 'Handler_read_last')",
        2);
  }

  private static RuntimeException refusal(String what) {
    return Refusal.because(
        "A service with REQUIRES_NEW has read "
            + what
            + ", and cannot see what the transactional run wrote before it. Give it REQUIRED or"
            + " NESTED, or call it before those writes.");
  }

  private static List<String> column(Connection connection, String query, int number)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(number));
      }
      return values;
    }
  }
}
