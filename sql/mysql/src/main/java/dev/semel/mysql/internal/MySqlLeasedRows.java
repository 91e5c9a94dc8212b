package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LAPSED;
import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_RUNNING;
import static dev.semel.mysql.internal.Fragments.IS_WATCHED;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Fragments.fromNow;
import static dev.semel.mysql.internal.Fragments.live;
import static dev.semel.mysql.internal.Sql.sql;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.LeasedRows;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The store's operations. Each change is one statement that commits by itself, so a node that
 * freezes between two round trips holds no lock. At READ COMMITTED none locks a gap between keys.
 */
final class MySqlLeasedRows implements LeasedRows {
  /** A row that a release may take: nobody's, or the owner's own unfinished one. */
  private static final Sql IS_RELEASABLE =
      sql("(not ? or (owner = values(owner) and state <> 'completed'))", IS_LIVE);

  private final Server server;

  MySqlLeasedRows(Server server) {
    this.server = server;
  }

  @Override
  public StoredRecord claim(Connection connection, Lease lease, byte[] data) throws SQLException {
    return claim(server.on(connection), lease, false, data);
  }

  static StoredRecord claim(Session session, Lease lease, boolean resumable, byte[] data)
      throws SQLException {
    Columns row =
        Columns.of(lease)
            .leased(lease)
            .watched(lease)
            .set("data", data)
            .set("owners", resumable ? Long.toString(lease.owner()) : null);
    var created = new StoredRecord(StoredRecord.State.RUNNING, lease.owner(), data);
    return Creation.createUnlessThere(session, lease, row, created)
        .orElseThrow(
            () ->
                new StoreException(
                    StoreException.Kind.REFUSED,
                    "a transaction has the key, or this owner has been released"));
  }

  @Override
  public boolean renew(Connection connection, Lease lease) throws SQLException {
    Session session = server.on(connection);
    session.requireUnlocked(lease.id());
    return session.changes(new Columns().leased(lease).update(Fragments.held(lease)));
  }

  @Override
  public boolean complete(Connection connection, Lease lease, byte[] data) throws SQLException {
    return complete(
        server.on(connection),
        lease,
        data,
        new Columns().completed(lease, data).set("listed_in", null),
        Columns.of(lease).completed(lease, data));
  }

  @Override
  public boolean writesBatchAtOnce() {
    return false;
  }

  @Override
  public void write(Connection connection, Batch batch) throws SQLException {
    new MySqlBatches(server.on(connection)).write(batch);
  }

  /** Makes the change to the owner's record, or creates the whole row if the store has lost it. */
  static boolean complete(Session session, Lease lease, byte[] data, Columns change, Columns row)
      throws SQLException {
    session.requireUnlocked(lease.id());
    Sql own = Fragments.unfinished(lease);
    if (session.changes(change.update(sql("? and owners is null", own)))) {
      return true;
    }
    if (session.changes(change.update(own))) {
      StepPurge.afterEnd(session, lease.id());
      return true;
    }
    var created = new StoredRecord(StoredRecord.State.COMPLETED, lease.owner(), data);
    return Creation.createUnlessThere(session, lease, row, created)
        .filter(found -> found.owner() == lease.owner())
        .isPresent();
  }

  /**
   * The marker refuses a claim that has yet to look for it. One that has looked already meets the
   * key's own row, which is left behind as released, and not deleted.
   */
  @Override
  public void release(Connection connection, Lease lease) throws SQLException {
    Session session = server.on(connection);
    session.requireUnlocked(lease.id());
    session.update(
        sql(
            "insert into semel_record (namespace, reference, state, owner, lease_ends_at,"
                + " expires_at, data, started_at, due_at) values ?, ? on duplicate key update ?",
            releasedRow(lease),
            releasedRow(RecordRows.releaseMarker(lease)),
            // The state comes first: once it is 'released', the condition holds for the others too.
            ifReleasable("state", "owner", "expires_at", "data", "listed_in", "queue", "owners")));
    if (!lease.retention().isZero()) {
      StepPurge.afterEnd(session, lease.id());
    }
  }

  @Override
  public boolean takeOver(Connection connection, Lease lease, long previousOwner, byte[] data)
      throws SQLException {
    return takeOver(server.on(connection), lease, previousOwner, data, IS_LAPSED);
  }

  static boolean takeOver(
      Session session, Lease lease, long previousOwner, byte[] data, Sql condition)
      throws SQLException {
    if (!RowLocks.awaitRow(session, lease.id())) {
      return false;
    }
    Columns change =
        new Columns()
            .leased(lease)
            .watched(lease)
            .set("owner", lease.owner())
            .set("data", data)
            .set("owners", sql("concat(owners, ?)", "," + lease.owner()));
    Sql record = live(lease.id());
    return session.changes(
            change.update(sql("? and owner = ? and ?", record, previousOwner, condition)))
        || session.finds(
            sql("select 1 from semel_record where ? and owner = ?", record, lease.owner()));
  }

  @Override
  public Optional<StoredRecord> find(Connection connection, RecordId id) throws SQLException {
    return server.on(connection).query(Fragments.find(id), RecordRows::read);
  }

  @Override
  public boolean forget(Connection connection, RecordId id, long owner) throws SQLException {
    Session session = server.on(connection);
    Sql any = sql("select 1 from semel_record where ?", live(id));
    if (!session.finds(any) || !RowLocks.awaitRow(session, id)) {
      return true;
    }
    if (session.changes(
        sql(
            "delete semel_record from semel_record force index (primary) where ? and owner = ? and"
                + " not ?",
            live(id),
            owner,
            IS_RUNNING))) {
      StepPurge.afterEnd(session, id);
      return true;
    }
    return !session.finds(any);
  }

  /**
   * It passes over rows that another purge or a transaction has, so it never waits while it holds
   * locks. A run that nobody has found to be lost stays for an hour more.
   */
  @Override
  public int purge(Connection connection, int limit) throws SQLException {
    Session session = server.on(connection);
    int records =
        session.update(
            sql(
                "delete semel_record from (select namespace, reference from semel_record force"
                    + " index (semel_record_expires_at) where ? and expires_at < ? and (not ? or"
                    + " expires_at < ? - interval 1 hour) order by expires_at limit ? for update"
                    + " skip locked) expired straight_join semel_record force index (primary) on"
                    + " semel_record.namespace = expired.namespace and semel_record.reference ="
                    + " expired.reference",
                IS_WRITABLE,
                NOW,
                IS_WATCHED,
                NOW,
                limit));
    return Math.max(records, StepPurge.ofLeftovers(session, limit));
  }

  private static Sql releasedRow(Lease lease) {
    return sql(
        "(?, ?, 'released', ?, ?, ?, '', ?, ?)",
        lease.id().namespace(),
        lease.id().reference(),
        lease.owner(),
        NOW,
        fromNow(Store.RELEASE_MEMORY),
        Fragments.millis(NOW),
        NOW);
  }

  private static Sql ifReleasable(String... columns) {
    return Sql.join(
        ", ",
        Stream.of(columns)
            .map(name -> sql("%1$s = if(?, values(%1$s), %1$s)".formatted(name), IS_RELEASABLE))
            .toList());
  }
}
