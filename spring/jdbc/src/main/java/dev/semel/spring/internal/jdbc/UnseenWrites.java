package dev.semel.spring.internal.jdbc;

import dev.semel.internal.transaction.DatabaseFamily;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * On PostgreSQL, fails a service with a transaction of its own that has read what the request may
 * have written before it, or before the service that calls it. Without Semel's transaction those
 * rows would have been committed by then.
 */
interface UnseenWrites {
  UnseenWrites NONE = () -> {};

  /**
   * The tables that this session has locked, up to a condition. A query locks its tables for
   * sharing, and an update or a delete locks their indexes for writing, which an insert does not
   * keep.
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
   */
  static UnseenWrites of(Connection request, Connection service) throws SQLException {
    if (DatabaseFamily.of(request) == DatabaseFamily.MYSQL) {
      return NONE;
    }
    List<String> written = locked(request, "mode = 'RowExclusiveLock'");
    written.removeIf(table -> table.contains("semel_"));
    return written.isEmpty() ? NONE : () -> requireApart(written, service);
  }

  private static void requireApart(List<String> written, Connection service) throws SQLException {
    List<String> read =
        locked(
            service,
            "(mode = 'AccessShareLock' or indrelid is not null and mode = 'RowExclusiveLock')");
    read.retainAll(written);
    if (!read.isEmpty()) {
      throw refusal(read);
    }
  }

  static RuntimeException refusal(Collection<String> tables) {
    return Refusal.because(
        "A service with REQUIRES_NEW reads, and cannot see what the transactional run wrote before"
            + " it to "
            + String.join(" and ", tables)
            + ". Give it REQUIRED or NESTED, or call it before those writes.");
  }

  private static List<String> locked(Connection connection, String condition) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(LOCKED + condition)) {
      List<String> tables = new ArrayList<>();
      while (rows.next()) {
        tables.add(rows.getString(1));
      }
      return tables;
    }
  }
}
