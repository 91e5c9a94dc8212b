package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.held;
import static dev.semel.mysql.internal.Fragments.key;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.StepRows;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The steps of resumable runs. Each owner writes rows of its own, so a successor never waits for a
 * row that a frozen owner has not committed. The record says whose rows count.
 */
final class MySqlStepRows implements StepRows {
  private static final String COLUMNS =
      "semel_step (namespace, reference, owner, number, data, committed_early, check_at)";

  private final Server server;

  MySqlStepRows(Server server) {
    this.server = server;
  }

  /** The shared lock makes a take-over wait until the row has committed. */
  @Override
  public boolean append(Connection connection, Lease lease, int number, byte[] data)
      throws SQLException {
    Session session = server.on(connection);
    session.requireUnlocked(lease.id());
    return session.changes(
            sql(
                "insert ignore into " + COLUMNS + " select ? from ? lock in share mode",
                values(lease, number, data, false),
                resumableRecord(lease)))
        || session.finds(sql("select 1 from ?", resumableRecord(lease)));
  }

  /** Of two rows with one number, the one that was there first counts. */
  @Override
  public SortedMap<Integer, StepHead> read(Connection connection, RecordId id, int bytes)
      throws SQLException {
    return server
        .on(connection)
        .query(
            sql(
                "select s.number, left(s.data, ?), length(s.data)"
                    + " from semel_record r straight_join semel_step s on"
                    + " s.namespace = r.namespace and s.reference = r.reference where r.namespace ="
                    + " ? and r.reference = ? and ? and find_in_set(s.owner, r.owners) order by"
                    + " s.committed_early, find_in_set(s.owner, r.owners)",
                bytes,
                id.namespace(),
                id.reference(),
                IS_LIVE),
            rows -> {
              SortedMap<Integer, StepHead> entries = new TreeMap<>();
              while (rows.next()) {
                entries.putIfAbsent(rows.getInt(1), new StepHead(rows.getBytes(2), rows.getInt(3)));
              }
              return entries;
            });
  }

  /** It reads nothing yet: a lock on the record would hold up its renewals for the whole step. */
  @Override
  public TransactionalStore.Completion begin(
      OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException {
    server.requireRollback();
    Session session = server.onApplications(transaction.connection());
    Sql own = sql("? and owner = ? and number = ?", key(lease.id()), lease.owner(), number);
    Sql insert =
        sql(
            "insert into " + COLUMNS + " values (?)",
            values(lease, number, ifCommittedEarly, true));
    var hold = new Hold(transaction, session, lease, sql("semel_step where ?", own), null);
    var unused = hold.begin(insert);
    return new Commit(session, lease, own, hold);
  }

  private record Commit(Session session, Lease lease, Sql own, Hold hold)
      implements TransactionalStore.Completion {
    @Override
    public void write(byte[] data, boolean andCommit) throws SQLException {
      hold.end(
          sql("update semel_step set data = ?, committed_early = false where ?", data, own), false);
      Sql fence = sql("select 1 from ? lock in share mode", resumableRecord(lease));
      if (!session.finds(session.pastSnapshot(fence))) {
        throw new TransactionalStore.NotOwner();
      }
    }

    @Override
    public boolean wasCommittedEarly() throws SQLException {
      return hold.wasCommittedEarly();
    }
  }

  private static Sql resumableRecord(Lease lease) {
    return sql("semel_record force index (primary) where ? and owners is not null", held(lease));
  }

  private static Sql values(Lease lease, int number, byte[] data, boolean early) {
    RecordId id = lease.id();
    return sql(
        "?, ?, ?, ?, ?, ?, ?",
        id.namespace(),
        id.reference(),
        lease.owner(),
        number,
        data,
        early,
        StepPurge.NEXT_CHECK);
  }
}
