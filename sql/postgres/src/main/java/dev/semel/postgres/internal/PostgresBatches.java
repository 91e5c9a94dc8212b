package dev.semel.postgres.internal;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.Member;
import dev.semel.sql.internal.RecordRows;
import dev.semel.store.Lease;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Writes a batch in one round trip, with one commit. The members travel as arrays, so the text and
 * the plan are the same for any number of them.
 */
final class PostgresBatches {
  /**
   * The plan must look each row up by its key, even if it was made while the table was empty.
   *
   * <p>No statement can skip a row that another session is inserting at this moment. The lock
   * timeout then ends the batch, and the members are sent by themselves.
   */
  private static final String SETTINGS =
      "select set_config('enable_seqscan', 'off', true), set_config('plan_cache_mode',"
          + " 'force_generic_plan', true)";

  private static final String LOCK_OWNERS =
      "select count(pg_advisory_xact_lock((lock >> 32)::int, (lock << 32 >> 32)::int)) from"
          + " unnest(?::bigint[]) lock";

  /** A row that has expired or is unreadable is left to the single claim, and so is a large one. */
  private static final String CLAIM =
      """
      with asked as materialized (
        select a.*, r.* from unnest(
            ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[])
          with ordinality a (its_namespace, its_reference, marker, lock, its_owner, held, kept, its_data, number)
        left join lateral (
          select state, owner, lease_ends_at, expires_at, data from semel_record
          where namespace = its_namespace and reference = its_reference limit 1) r on true),
      made as (
        insert into semel_record (namespace, reference, state, owner, lease_ends_at, expires_at, data)
        select its_namespace, its_reference, 'running', its_owner,
          clock_timestamp() + held * interval '1 millisecond',
          clock_timestamp() + (held + kept) * interval '1 millisecond', its_data
        from asked where state is null and pg_try_advisory_xact_lock_shared(lock) and (
          select true from semel_record m where m.namespace = its_namespace and m.reference = marker
            and m.expires_at > clock_timestamp()) is null
        on conflict (namespace, reference) do nothing returning namespace, reference)%%s
      select %s, number from asked
      where (its_namespace, its_reference) in (select * from made)
        or (state in ('running', 'abandoned', 'completed') and expires_at > clock_timestamp()
          and octet_length(data) <= %d)\
      """
          .formatted(Fragments.RECORD, Batch.LARGEST_DATA);

  /** An earlier claim of the key may have left steps. */
  private static final String CLAIM_WITHOUT_STEPS =
      CLAIM.formatted(
          ", steps as (delete from semel_step s using made where s.namespace = made.namespace"
              + " collate \"C\" and s.reference = made.reference collate \"C\")");

  private static final String PLAIN_CLAIM = CLAIM.formatted("");

  /** The lock makes a take-over wait, as that of a single step does. */
  private static final String APPEND =
      """
      with held as materialized (
        select * from unnest(?::text[], ?::text[], ?::bigint[], ?::int[], ?::bytea[])
            with ordinality a (its_namespace, its_reference, its_owner, step, its_data, number)
        where (
          select true from semel_record
          where namespace = its_namespace and reference = its_reference and owner = its_owner
            and state = 'running' and expires_at > clock_timestamp()
          for share skip locked)),
      added as (
        insert into semel_step (namespace, reference, number, data)
        select its_namespace, its_reference, step, its_data from held
        on conflict do nothing)
      select number from held\
      """;

  private static final String COMPLETE =
      """
      with completed as (
        update semel_record r set state = 'completed', data = its_data, lease_ends_at = clock_timestamp(),
          expires_at = clock_timestamp() + kept * interval '1 millisecond'
        from unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bytea[])
          with ordinality a (its_namespace, its_reference, its_owner, kept, its_data, number)
        where r.namespace = its_namespace and r.reference = its_reference and r.owner = its_owner and (
          select true from semel_record where namespace = its_namespace and reference = its_reference
            and owner = its_owner and expires_at > clock_timestamp() and %s
          for no key update skip locked)
        returning its_namespace, its_reference, number)\
      """
          .formatted(Fragments.IS_RUNNING);

  /**
   * Follows the update, for the completions of keys with no row. Under its owner's lock it sees the
   * marker of a release that came first.
   */
  private static final String COMPLETE_ABSENT =
      """
      with asked as materialized (
        select * from unnest(?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[])
          with ordinality a (its_namespace, its_reference, marker, lock, its_owner, kept, its_data, number)
        where (select true from semel_record where namespace = its_namespace and reference = its_reference) is null
          and (select true from semel_record m where m.namespace = its_namespace and m.reference = marker
            and m.expires_at > clock_timestamp()) is null),
      made as (
        insert into semel_record (namespace, reference, state, owner, lease_ends_at, expires_at, data)
        select its_namespace, its_reference, 'completed', its_owner, clock_timestamp(),
          clock_timestamp() + kept * interval '1 millisecond', its_data
        from asked where pg_try_advisory_xact_lock_shared(lock)
        on conflict (namespace, reference) do nothing returning namespace, reference)
      select number from asked where (its_namespace, its_reference) in (select * from made)\
      """;

  private static final String OF_COMPLETED =
      " using completed where namespace = its_namespace and reference = its_reference)";

  private static final String DELETE_LEFTOVERS =
      ", steps as (delete from semel_step"
          + OF_COMPLETED
          + ", listing as (delete from semel_unsettled"
          + OF_COMPLETED;

  private final FreshClaims fresh;

  PostgresBatches(FreshClaims fresh) {
    this.fresh = fresh;
  }

  void write(Connection connection, Batch batch) throws SQLException {
    // A key that this node has just claimed has its row, and no listing or steps.
    List<Member<Boolean>> others =
        batch.completions().stream().filter(each -> !fresh.remove(each.lease())).toList();
    Statements sql = Statements.begin().add(SETTINGS);
    if (!batch.claims().isEmpty()) {
      addClaims(sql, batch.claims(), !batch.resumable().isEmpty());
    }
    List<Member<Boolean>> steps = batch.steps().stream().map(Batch.Step::member).toList();
    if (!steps.isEmpty()) {
      addSteps(sql, steps, batch.steps().stream().mapToInt(Batch.Step::number).toArray());
    }
    if (!batch.completions().isEmpty()) {
      addCompletions(sql, batch.completions(), !others.isEmpty());
    }
    if (!others.isEmpty()) {
      addCompletionsOfAbsent(sql, others);
    }
    var unused =
        sql.commit()
            .run(
                connection,
                results -> {
                  results.skip();
                  if (!batch.claims().isEmpty()) {
                    settleClaims(results.skip().next(), batch);
                  }
                  if (!steps.isEmpty()) {
                    settleWritten(results.next(), steps);
                  }
                  if (!batch.completions().isEmpty()) {
                    settleWritten(results.next(), batch.completions());
                  }
                  if (!others.isEmpty()) {
                    settleWritten(results.skip().next(), others);
                  }
                  return true;
                });
  }

  private static void addClaims(
      Statements sql, List<Member<StoredRecord>> claims, boolean withoutSteps) {
    sql.add(LOCK_OWNERS, (Object) numbers(claims, Fragments::lockOfOwner))
        .add(
            withoutSteps ? CLAIM_WITHOUT_STEPS : PLAIN_CLAIM,
            texts(claims, lease -> lease.id().namespace()),
            texts(claims, lease -> lease.id().reference()),
            texts(claims, RecordRows::markerReference),
            numbers(claims, lease -> Fragments.lockOf(lease.id())),
            numbers(claims, Lease::owner),
            numbers(claims, lease -> lease.duration().toMillis()),
            numbers(claims, lease -> lease.retention().toMillis()),
            data(claims));
  }

  private static void addSteps(Statements sql, List<Member<Boolean>> steps, int[] numbers) {
    sql.add(
        APPEND,
        texts(steps, lease -> lease.id().namespace()),
        texts(steps, lease -> lease.id().reference()),
        numbers(steps, Lease::owner),
        numbers,
        data(steps));
  }

  private static void addCompletions(
      Statements sql, List<Member<Boolean>> completions, boolean withLeftovers) {
    sql.add(
            COMPLETE,
            texts(completions, lease -> lease.id().namespace()),
            texts(completions, lease -> lease.id().reference()),
            numbers(completions, Lease::owner),
            numbers(completions, lease -> lease.retention().toMillis()),
            data(completions))
        .append(withLeftovers ? DELETE_LEFTOVERS : "")
        .append(" select number from completed");
  }

  private static void addCompletionsOfAbsent(Statements sql, List<Member<Boolean>> completions) {
    sql.add(LOCK_OWNERS, (Object) numbers(completions, Fragments::lockOfOwner))
        .add(
            COMPLETE_ABSENT,
            texts(completions, lease -> lease.id().namespace()),
            texts(completions, lease -> lease.id().reference()),
            texts(completions, RecordRows::markerReference),
            numbers(completions, lease -> Fragments.lockOf(lease.id())),
            numbers(completions, Lease::owner),
            numbers(completions, lease -> lease.retention().toMillis()),
            data(completions));
  }

  private static void settleWritten(ResultSet row, List<Member<Boolean>> members)
      throws SQLException {
    while (row.next()) {
      members.get(row.getInt(1) - 1).settle(true);
    }
  }

  /** A row with no state stands for a record that the batch has made. */
  private void settleClaims(ResultSet row, Batch batch) throws SQLException {
    while (row.next()) {
      Member<StoredRecord> claim = batch.claims().get(row.getInt(5) - 1);
      if (row.getString(1) == null) {
        if (!batch.resumable().contains(claim)) {
          fresh.add(claim.lease());
        }
        claim.settle(
            new StoredRecord(StoredRecord.State.RUNNING, claim.lease().owner(), claim.data()));
      } else {
        claim.settle(RecordRows.current(row));
      }
    }
  }

  private static String[] texts(List<? extends Member<?>> members, Function<Lease, String> column) {
    return members.stream().map(member -> column.apply(member.lease())).toArray(String[]::new);
  }

  private static long[] numbers(List<? extends Member<?>> members, ToLongFunction<Lease> column) {
    return members.stream().mapToLong(member -> column.applyAsLong(member.lease())).toArray();
  }

  private static byte[][] data(List<? extends Member<?>> members) {
    return members.stream().map(Member::data).toArray(byte[][]::new);
  }
}
