package dev.semel.mysql.internal;

import static dev.semel.mysql.internal.Fragments.IS_LIVE;
import static dev.semel.mysql.internal.Fragments.IS_RUNNING;
import static dev.semel.mysql.internal.Fragments.IS_WRITABLE;
import static dev.semel.mysql.internal.Fragments.NOW;
import static dev.semel.mysql.internal.Sql.join;
import static dev.semel.mysql.internal.Sql.sql;
import static java.util.stream.Collectors.groupingBy;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.Batch.Claim;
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
 * statement has changed. If the update's are too few, the completions get such a read too. If an
 * insert's are, each member finds out by itself.
 */
final class MySqlBatches {
  private final Session session;

  MySqlBatches(Session session) {
    this.session = session;
  }

  void write(Batch batch) throws SQLException {
    for (List<Member<Boolean>> completions : byNamespace(batch.completions(), member -> member)) {
      if (!complete(completions)) {
        var unused = look(completions, MySqlBatches::settleCompletion);
      }
    }
    for (List<Claim> claims : byNamespace(batch.claims(), Claim::member)) {
      List<Member<StoredRecord>> absent =
          look(claims.stream().map(Claim::member).toList(), Member::settle);
      insert(claims.stream().filter(claim -> absent.contains(claim.member())).toList());
    }
  }

  /** A run with steps is left to the single completion, which purges them. */
  private boolean complete(List<Member<Boolean>> members) throws SQLException {
    Sql keys =
        sql(
            "namespace = ? and reference in (?)",
            namespaceOf(members),
            join(", ", members.stream().map(MySqlBatches::referenceOf).toList()));
    Sql update =
        sql(
            "update ? set state = 'completed', expires_at = ?, data = ?, queue = null, listed_in ="
                + " null where ? and owner = ? and ? and state <> 'completed' and owners is null",
            rowsThatNeverWait(keys, members.size()),
            byReference(members, member -> Fragments.fromNow(member.lease().retention())),
            byReference(members, Member::data),
            keys,
            byReference(members, member -> member.lease().owner()),
            IS_LIVE);
    boolean all = session.fitsInPacket(update) && session.update(update) == members.size();
    if (all) {
      members.forEach(member -> member.settle(true));
    }
    return all;
  }

  /**
   * MariaDB fails at once on a locked row, and for a join it would make a table on disk. MySQL must
   * pass over such rows, and without the limit it would merge that query into the update.
   */
  private Sql rowsThatNeverWait(Sql keys, int count) {
    return session.server().takesBlocks()
        ? sql("semel_record force index (primary)")
        : sql(
            "(select reference as free from semel_record force index (primary) where ? limit ? for"
                + " update skip locked) unlocked straight_join semel_record force index (primary)"
                + " on reference = free",
            keys,
            count);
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

  private void insert(List<Claim> claims) throws SQLException {
    if (claims.isEmpty()) {
      return;
    }
    Sql insert =
        sql(
            "insert ignore into semel_record (namespace, reference, state, owner,"
                + " lease_ends_at, expires_at, data, started_at, queue, due_at) values ?",
            join(
                ", ",
                claims.stream()
                    .map(
                        claim ->
                            claim.completes()
                                ? completedRow(claim.member())
                                : runningRow(claim.member()))
                    .toList()));
    if (!session.fitsInPacket(insert)) {
      return;
    }
    int inserted = session.update(insert);
    for (Claim claim : claims) {
      if (inserted == claims.size()) {
        claim.member().settle(claim.made());
      } else if (inserted > 0) {
        claim.member().doubt();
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

  private static Sql completedRow(Member<StoredRecord> completion) {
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

  private static <T> Collection<List<T>> byNamespace(List<T> calls, Function<T, Member<?>> member) {
    return calls.stream()
        .collect(groupingBy(call -> member.apply(call).lease().id().namespace()))
        .values();
  }

  private static String namespaceOf(List<? extends Member<?>> members) {
    return members.get(0).lease().id().namespace();
  }

  private static String referenceOf(Member<?> member) {
    return member.lease().id().reference();
  }
}
