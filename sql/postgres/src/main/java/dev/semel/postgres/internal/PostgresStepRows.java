package dev.semel.postgres.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.sql.internal.StepRows;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Keeps steps in {@code semel_step}, under their record's key. A resumable claim deletes any that
 * an earlier claim has left, so a take-over need not touch them, and none can lose them.
 */
final class PostgresStepRows implements StepRows {
  /** Takes the key and the owner, and is followed by a lock. */
  private static final String HELD =
      "with held as (select namespace, reference from semel_record where "
          + Fragments.LIVE
          + " and owner = ? and state = 'running'";

  private static final String ADD =
      "), added as (insert into semel_step (namespace, reference, number, data) select namespace,"
          + " reference, ";

  /** This lock makes a take-over wait, which is brief, as the commit is on its way already. */
  private static final String APPEND =
      HELD + " for share" + ADD + "?, ? from held on conflict do nothing) select from held";

  /**
   * Either failure stops the commit that may follow in the same round trip. If the check finds no
   * row, that is a division by zero. If {@code now()} is not the time when the step's transaction
   * began, the step has ended it, and the entry's number is null.
   */
  private static final String WRITE =
      HELD
          + Fence.STEP_LOCK
          + ADD
          + "case when now() = ? then ? end, ? from held returning 1) select 1 / count(*) from"
          + " added";

  private static final String NOT_NULL_VIOLATION = "23502";

  @Override
  public boolean append(Connection connection, Lease lease, int number, byte[] data)
      throws SQLException {
    RecordId id = lease.id();
    Statements sql =
        Statements.begin().add(APPEND, id.namespace(), id.reference(), lease.owner(), number, data);
    return sql.commit().run(connection, Statements.Results::any);
  }

  @Override
  public SortedMap<Integer, StepHead> read(Connection connection, RecordId id, int bytes)
      throws SQLException {
    Statements sql =
        Statements.beginByKey()
            .add("select number, substr(data, 1, ?), length(data) from semel_step where ", bytes)
            .append(Fragments.KEY, id.namespace(), id.reference())
            .append(
                " and exists (select from semel_record where "
                    + Fragments.LIVE
                    + " and state <> 'completed')",
                id.namespace(),
                id.reference());
    return sql.commit()
        .run(
            connection,
            results -> {
              SortedMap<Integer, StepHead> entries = new TreeMap<>();
              ResultSet rows = results.next();
              while (rows.next()) {
                entries.put(rows.getInt(1), new StepHead(rows.getBytes(2), rows.getInt(3)));
              }
              return entries;
            });
  }

  /** PostgreSQL never commits a transaction by itself, so nothing is written yet. */
  @Override
  public TransactionalStore.Completion begin(
      OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException {
    Connection connection = transaction.connection();
    String limit = Fragments.idleLimit(lease);
    OffsetDateTime began =
        new Statements()
            .add("select now(), " + Fragments.LIMIT_IDLENESS, limit, limit)
            .run(
                connection,
                results -> {
                  ResultSet row = results.next();
                  var unused = row.next();
                  return row.getObject(1, OffsetDateTime.class);
                });
    RecordId id = lease.id();
    return (data, andCommit) -> {
      Statements sql =
          new Statements()
              .add(WRITE, id.namespace(), id.reference(), lease.owner(), began, number, data);
      try {
        var unused = (andCommit ? sql.commit() : sql).run(connection, results -> true);
      } catch (SQLException e) {
        throw explained(e);
      }
    };
  }

  private static SQLException explained(SQLException failure) {
    String state = SqlStates.of(failure);
    if (state.equals(TransactionalRows.DIVISION_BY_ZERO)
        || (state.equals("40001") && TransactionalRows.isRowOutsideSnapshot(failure))) {
      return new TransactionalStore.NotOwner();
    }
    return state.equals(NOT_NULL_VIOLATION)
        ? new SQLException("The step has ended its own transaction", "25000")
        : failure;
  }
}
