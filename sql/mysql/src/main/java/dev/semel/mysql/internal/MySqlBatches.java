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
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Writes a batch in a few statements: an update for the completions, and for the claims a read and
 * an insert, as {@link Creation} makes them for one. The server tells only how many rows a
 * statement has changed. If the update's are too few, the completions get such a read and insert
 * too. If an insert's are, each member finds out by itself.
 */
final class MySqlBatches {
  private final Session session;

  MySqlBatches(Session session) {
    this.session = session;
  }

  void write(Batch batch) throws SQLException {
    for (List<Member<Boolean>> completions : byNamespace(batch.completions())) {
      if (!complete(completions)) {
        insert(
            look(completions, MySqlBatches::settleCompletion),
            MySqlBatches::completedRow,
            member -> true);
      }
    }
    for (List<Member<StoredRecord>> claims : byNamespace(batch.claims())) {
      insert(
          look(claims, Member::settle),
          MySqlBatches::runningRow,
          claim ->
              new StoredRecord(StoredRecord.State.RUNNING, claim.lease().owner(), claim.data()));
    }
  }

  /**
   * A run with steps is left to the single completion, which purges them. Without its limit, MySQL
   * would merge the inner query into the update, and wait for locks.
   */
  private boolean complete(List<Member<Boolean>> members) throws SQLException {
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
    boolean all = session.fitsInPacket(update) && session.update(update) == members.size();
    if (all) {
      members.forEach(member -> member.settle(true));
    }
    return all;
  }

  /** The owner's record may still be unfinished, if it was locked or has steps. */
  private static void settleCompletion(Member<Boolean> completion, StoredRecord found) {
    if (found.owner() != completion.lease().owner()) {
      completion.settle(false);
    } else if (found.state() == StoredRecord.State.COMPLETED) {
      completion.settle(true);
    }
  }

  /**
   * Hands on the members whose record is there, and returns those that are free to insert theirs.
   */
  private <T> List<Member<T>> look(
      List<Member<T>> members, BiConsumer<Member<T>, StoredRecord> onFound) throws SQLException {
    Map<String, Member<T>> byName = new LinkedHashMap<>();
    List<Sql> areFree = new ArrayList<>(List.of(IS_WRITABLE));
    for (Member<T> member : members) {
      byName.put(referenceOf(member), member);
      byName.put(RecordRows.markerReference(member.lease()), member);
      areFree.add(sql("is_free_lock(?)", session.lockOf(member.lease().id())));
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
            namespaceOf(members),
            join(", ", List.copyOf(byName.keySet())),
            join(" and ", areFree));
    return session.fitsInPacket(query)
        ? session.query(query, rows -> read(rows, members, byName, onFound))
        : List.of();
  }

  /**
   * A member that meets any row, be it its owner's release marker, does not insert. The row with no
   * name says whether the server takes writes and no transaction has any of the keys.
   */
  private static <T> List<Member<T>> read(
      ResultSet row,
      List<Member<T>> members,
      Map<String, Member<T>> byName,
      BiConsumer<Member<T>, StoredRecord> onFound)
      throws SQLException {
    List<Member<T>> absent = new ArrayList<>(members);
    Map<Member<T>, StoredRecord> found = new LinkedHashMap<>();
    boolean areFree = false;
    while (row.next()) {
      Member<T> member = byName.get(row.getString(5));
      if (member == null) {
        areFree = row.getBoolean(6);
      } else {
        absent.remove(member);
        if (row.getBoolean(6) && row.getBytes(4) != null) {
          found.put(member, RecordRows.current(row));
        }
      }
    }
    if (!areFree) {
      return List.of();
    }
    found.forEach(onFound);
    return absent;
  }

  private <T> void insert(
      List<Member<T>> members, Function<Member<T>, Sql> row, Function<Member<T>, T> result)
      throws SQLException {
    if (members.isEmpty()) {
      return;
    }
    Sql insert =
        sql(
            "insert ignore into semel_record (namespace, reference, state, owner,"
                + " lease_ends_at, expires_at, data, started_at, queue, due_at) values ?",
            join(", ", members.stream().map(row).toList()));
    if (!session.fitsInPacket(insert)) {
      return;
    }
    int inserted = session.update(insert);
    for (Member<T> member : members) {
      if (inserted == members.size()) {
        member.settle(result.apply(member));
      } else if (inserted > 0) {
        member.doubt();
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

  private static Sql completedRow(Member<Boolean> completion) {
    Lease lease = completion.lease();
    return sql(
        "(?, ?, 'completed', ?, ?, ?, ?, ?, null, ?)",
        lease.id().namespace(),
        lease.id().reference(),
        lease.owner(),
        NOW,
        Fragments.fromNow(lease.retention()),
        completion.data(),
        Fragments.millis(NOW),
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
