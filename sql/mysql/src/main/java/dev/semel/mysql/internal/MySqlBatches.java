package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_RUNNING;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Sql.join;
import static dev.semel.mysql.internal.Sql.sql;
import static java.util.stream.Collectors.groupingBy;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.Member;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Writes a batch in three statements: an update for the completions, and for the claims a read and
 * an insert, as {@link Creation} makes them for one. The server tells only how many rows a
 * statement has changed. If those are too few, each member finds out by itself.
 */
final class MySqlBatches {
  private final Session session;

  MySqlBatches(Session session) {
    this.session = session;
  }

  void write(Batch batch) throws SQLException {
    for (List<Member<Boolean>> completions : byNamespace(batch.completions())) {
      complete(completions);
    }
    for (List<Member<StoredRecord>> claims : byNamespace(batch.claims())) {
      insert(look(claims));
    }
  }

  /**
   * A run with steps is left to the single completion, which purges them. Without its limit, MySQL
   * would merge the inner query into the update, and wait for locks.
   */
  private void complete(List<Member<Boolean>> members) throws SQLException {
    Sql update =
        sql(
            "update (select reference as free from semel_record force index (primary) where"
                + " namespace = ? and reference in (?) limit ? for update skip locked) unlocked"
                + " straight_join semel_record force index (primary) on namespace = ? and reference"
                + " = free set state = 'completed', expires_at = ?, data = ?, queue = null,"
                + " listed_in = null where owner = ? and ? and state <> 'completed' and owners is"
                + " null",
            namespaceOf(members),
            join(", ", members.stream().map(MySqlBatches::referenceOf).toList()),
            members.size(),
            namespaceOf(members),
            byReference(members, member -> Fragments.fromNow(member.lease().retention())),
            byReference(members, Member::data),
            byReference(members, member -> member.lease().owner()),
            IS_LIVE);
    if (session.fitsInPacket(update) && session.update(update) == members.size()) {
      members.forEach(member -> member.settle(true));
    }
  }

  /** Settles the claims whose record is there, and returns those that are free to insert theirs. */
  private List<Member<StoredRecord>> look(List<Member<StoredRecord>> claims) throws SQLException {
    Map<String, Member<StoredRecord>> byName = new LinkedHashMap<>();
    List<Sql> areFree = new ArrayList<>(List.of(IS_WRITABLE));
    for (Member<StoredRecord> claim : claims) {
      byName.put(referenceOf(claim), claim);
      byName.put(RecordRows.markerReference(claim.lease()), claim);
      areFree.add(sql("is_free_lock(?)", session.lockOf(claim.lease().id())));
    }
    Sql query =
        sql(
            "select state, ?, owner, if(length(data) <= ?, data, null), reference, ? and state in"
                + " ('running', 'abandoned', 'completed') from semel_record force index (primary)"
                + " where namespace = ? and reference in (?) union all select null, 0, 0, null,"
                + " null, ?",
            IS_RUNNING,
            Batch.LARGEST_DATA,
            IS_LIVE,
            namespaceOf(claims),
            join(", ", List.copyOf(byName.keySet())),
            join(" and ", areFree));
    return session.fitsInPacket(query)
        ? session.query(query, rows -> read(rows, claims, byName))
        : List.of();
  }

  /**
   * A claim that meets any row, be it its owner's release marker, does not insert. The row with no
   * name says whether the server takes writes and no transaction has any of the keys.
   */
  private static List<Member<StoredRecord>> read(
      ResultSet row, List<Member<StoredRecord>> claims, Map<String, Member<StoredRecord>> byName)
      throws SQLException {
    List<Member<StoredRecord>> absent = new ArrayList<>(claims);
    Map<Member<StoredRecord>, StoredRecord> found = new LinkedHashMap<>();
    boolean areFree = false;
    while (row.next()) {
      Member<StoredRecord> claim = byName.get(row.getString(5));
      if (claim == null) {
        areFree = row.getBoolean(6);
      } else {
        absent.remove(claim);
        if (row.getBoolean(6) && row.getBytes(4) != null) {
          found.put(claim, RecordRows.current(row));
        }
      }
    }
    if (!areFree) {
      return List.of();
    }
    found.forEach(Member::settle);
    return absent;
  }

  private void insert(List<Member<StoredRecord>> claims) throws SQLException {
    if (claims.isEmpty()) {
      return;
    }
    Sql insert =
        session.withoutWaiting(
            sql(
                "insert ignore into semel_record (namespace, reference, state, owner,"
                    + " lease_ends_at, expires_at, data, started_at, queue, due_at) values ?",
                join(", ", claims.stream().map(MySqlBatches::runningRow).toList())));
    if (!session.fitsInPacket(insert)) {
      return;
    }
    int inserted = session.update(insert);
    for (Member<StoredRecord> claim : claims) {
      if (inserted == claims.size()) {
        claim.settle(
            new StoredRecord(StoredRecord.State.RUNNING, claim.lease().owner(), claim.data()));
      } else if (inserted > 0) {
        claim.doubt();
      }
    }
  }

  private static Sql runningRow(Member<StoredRecord> claim) {
    Lease lease = claim.lease();
    return sql(
        "(?, ?, 'running', ?, ?, ?, ?, ?, ?, ?)",
        lease.id().namespace(),
        lease.id().reference(),
        lease.owner(),
        Fragments.fromNow(lease.duration()),
        Fragments.fromNow(lease.duration().plus(lease.retention())),
        claim.data(),
        Fragments.millis(NOW),
        Columns.watcherOf(lease),
        NOW);
  }

  /** An expression that has each member's own value in that member's row. */
  private static Sql byReference(
      List<Member<Boolean>> members, Function<Member<Boolean>, Object> value) {
    List<Object> values = members.stream().map(value).toList();
    if (values.stream().allMatch(values.get(0)::equals)) {
      return sql("?", values.get(0));
    }
    List<Sql> cases =
        IntStream.range(0, members.size())
            .mapToObj(i -> sql("when ? then ?", referenceOf(members.get(i)), values.get(i)))
            .toList();
    return sql("case reference ? end", join(" ", cases));
  }

  private static <T> Collection<List<Member<T>>> byNamespace(List<Member<T>> members) {
    return members.stream().collect(groupingBy(member -> member.lease().id().namespace())).values();
  }

  private static String namespaceOf(List<? extends Member<?>> members) {
    return members.get(0).lease().id().namespace();
  }

  private static String referenceOf(Member<?> member) {
    return member.lease().id().reference();
  }
}
