package dev.semel.postgres.internal;

import dev.semel.sql.internal.Batch;
import dev.semel.sql.internal.Batch.Claim;
import dev.semel.sql.internal.Batch.Leaves;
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
            ?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bytea[], ?::text[])
            with ordinality a (its_namespace, its_reference, marker, lock, its_owner, held, kept,
              its_data, its_state, number)
        left join lateral (
          select state, owner, lease_ends_at, expires_at, data from semel_record
          where namespace = its_namespace and reference = its_reference limit 1) r on true),
      made as (
        insert into semel_record (namespace, reference, state, owner, lease_ends_at, expires_at, data)
        select its_namespace, its_reference, its_state, its_owner,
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
    boolean withLeftovers =
        batch.completions().stream().filter(each -> !fresh.remove(each.lease())).count() > 0;
    Statements sql = Statements.begin().add(SETTINGS);
    if (!batch.claims().isEmpty()) {
      addClaims(sql, batch.claims());
    }
    List<Member<Boolean>> steps = batch.steps().stream().map(Batch.Step::member).toList();
    if (!steps.isEmpty()) {
      addSteps(sql, steps, batch.steps().stream().mapToInt(Batch.Step::number).toArray());
    }
    if (!batch.completions().isEmpty()) {
      addCompletions(sql, batch.completions(), withLeftovers);
    }
    var unused =
        sql.commit()
            .run(
                connection,
                results -> {
                  results.skip();
                  if (!batch.claims().isEmpty()) {
                    settleClaims(results.skip().next(), batch.claims());
                  }
                  if (!steps.isEmpty()) {
                    settleWritten(results.next(), steps);
                  }
                  if (!batch.completions().isEmpty()) {
                    settleWritten(results.next(), batch.completions());
                  }

                  return true;
                });
  }

  private static void addClaims(Statements sql, List<Claim> all) {
    List<Member<StoredRecord>> claims = all.stream().map(Claim::member).toList();
    boolean withoutSteps = all.stream().anyMatch(claim -> claim.leaves() == Leaves.RUN_WITH_STEPS);
    sql.add(LOCK_OWNERS, (Object) numbers(claims, Fragments::lockOfOwner))
        .add(
            withoutSteps ? CLAIM_WITHOUT_STEPS : PLAIN_CLAIM,
            texts(claims, lease -> lease.id().namespace()),
            texts(claims, lease -> lease.id().reference()),
            texts(claims, RecordRows::markerReference),
            numbers(claims, lease -> Fragments.lockOf(lease.id())),
            numbers(claims, Lease::owner),
            all.stream()
                .mapToLong(
                    claim -> claim.completes() ? 0 : claim.member().lease().duration().toMillis())
                .toArray(),
            numbers(claims, lease -> lease.retention().toMillis()),
            data(claims),
            all.stream()
                .map(claim -> claim.completes() ? "completed" : "running")
                .toArray(String[]::new));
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

  private static void settleWritten(ResultSet row, List<Member<Boolean>> members)
      throws SQLException {
    while (row.next()) {
      members.get(row.getInt(1) - 1).settle(true);
    }
  }

  /** A row with no state stands for a record that the batch has made. */
  private void settleClaims(ResultSet row, List<Claim> claims) throws SQLException {
    while (row.next()) {
      Claim claim = claims.get(row.getInt(5) - 1);
      boolean isNew = row.getString(1) == null;
      if (isNew && claim.leaves() == Leaves.RUN) {
        fresh.add(claim.member().lease());
      }
      claim.member().settle(isNew ? claim.made() : RecordRows.current(row));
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
