package dev.semel.store;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps records, a list of those whose runs are unsettled, and the steps of resumable runs. Each
 * record is changed atomically and only by its owner. Time is the store's own, and the store never
 * reads a record's data.
 *
 * <pre>
 * absent   -- claim -----------------&gt; running
 * running  -- lease ends, abandon ---&gt; lapsed
 * lapsed   -- renew, takeOver -------&gt; running
 * running or lapsed -- complete -----&gt; completed
 * running or lapsed -- release ------&gt; absent
 * completed -- reopen ---------------&gt; running
 * lapsed or completed -- retention --&gt; absent
 * </pre>
 *
 * <p><b>The list.</b> A record whose lease has ended is <i>lost</i> until a node enlists it. It is
 * then <i>listed</i>, and <i>due</i> once the time of its follow-up has come. It stays listed
 * through {@link #takeOver}, {@link #renew} and {@link #reopen}, and leaves the list when {@link
 * #complete} completes it, or when it is forgotten, released or expired. No call takes longer
 * because there are many finished records, and only {@link #totals} because many are listed.
 *
 * <p><b>Steps</b> are numbered entries that are only ever added. They last as long as their record
 * is unfinished, and go atomically when it is completed, forgotten or released. An entry costs the
 * same however many the run has. Numbers start at 0, and may have gaps.
 *
 * <p><b>Calls.</b> No method blocks, since one thread renews every lease. A call reports failure
 * through its future, as a {@link StoreException}. A caller that stops waiting completes that
 * future itself, which a store may take as a sign of a dead connection. If the call has not left
 * the store's own queue by then, the store may drop it and let the future fail as {@link
 * StoreException.Kind#REFUSED} instead. Any call may be sent twice, and then gives the same answer.
 * Nobody changes an array after passing or returning it.
 *
 * <p>A store needs no limit or priorities of its own. Semel keeps as many calls under way as the
 * store answers in good time, and may make the next call on the thread that completes a future.
 *
 * <p>{@code StoreContract} in {@code semel-testkit} tests all of this.
 */
public interface Store extends AutoCloseable {
  /** How long a store remembers a released owner. It outlasts a packet on a closed connection. */
  Duration RELEASE_MEMORY = Duration.ofMinutes(2);

  /**
   * Asks the server whether it can keep this namespace, for start-up and health checks. Fails as
   * {@link StoreException.Kind#MISCONFIGURED}, with the cure, if a right or a table is missing.
   */
  CompletableFuture<Void> check(String namespace);

  /**
   * Creates a running record unless there is a record, and returns whichever is there afterwards.
   * The caller has won if it is the owner. Whenever the claim has landed, {@link #lost} can find
   * it. Fails for an owner that was {@linkplain #release released}.
   *
   * @param resultRetention what the record will be completed with, which may be much shorter than
   *     the lease's retention
   * @param resumable whether the run may get steps. A record that this claim creates has none.
   */
  CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data);

  /** The claim of a record that has one retention and no steps, such as a lock. */
  default CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return claim(lease, lease.retention(), false, data);
  }

  /**
   * Creates a completed record unless there is a record, and returns whichever is there afterwards.
   * Its owner makes no other call. A store overrides this if it can send it along with a claim.
   */
  default CompletableFuture<StoredRecord> create(Lease lease, byte[] data) {
    return complete(lease, data)
        .thenCompose(
            made ->
                made
                    ? CompletableFuture.completedFuture(
                        new StoredRecord(StoredRecord.State.COMPLETED, lease.owner(), data))
                    : find(lease.id())
                        .thenApply(
                            found ->
                                found.orElseThrow(
                                    () ->
                                        new StoreException(
                                            StoreException.Kind.REFUSED,
                                            "the record has just expired"))));
  }

  /** Starts the lease anew, even a lapsed one. False if it was ended, abandoned or taken over. */
  CompletableFuture<Boolean> renew(Lease lease);

  /**
   * Completes the owner's record and starts its retention. If the store has lost the record it
   * creates it, which still stops later runs. False if another owner has the record, or this one
   * was released. Fails with {@link StoreException.Kind#FULL} if the data does not fit.
   */
  CompletableFuture<Boolean> complete(Lease lease, byte[] data);

  /**
   * {@link #complete} for a result that leaves the run in doubt, so that the record is listed. No
   * crash leaves it completed and not listed.
   */
  CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing);

  /**
   * Removes the owner's record unless it is completed. Whether or not there is one, refuses that
   * owner for {@link #RELEASE_MEMORY}: a claim that timed out may still be on its way.
   */
  CompletableFuture<Void> release(Lease lease);

  /**
   * Makes the owner's record lapse now, with new data, and lists it. False if it is completed or
   * another's.
   */
  CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing);

  /** Gives the record to a new owner, if it is lapsed and {@code previousOwner} still has it. */
  CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data);

  /** {@link #takeOver} for a completed record. */
  CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data);

  /**
   * Replaces the data of a completed record that {@code owner} has, and drops its follow-up. The
   * record expires when it would have, and stays listed if it is.
   */
  CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data);

  /** Reads a record and changes nothing. */
  CompletableFuture<Optional<StoredRecord>> find(RecordId id);

  /**
   * {@link #find} with only the data from {@code offset} on, so that a list can pass over a run's
   * arguments. A store with a server overrides this, so that it does not load them.
   */
  default CompletableFuture<Optional<StoredRecord>> findFrom(RecordId id, int offset) {
    return find(id)
        .thenApply(
            found ->
                found.map(
                    whole -> {
                      int end = whole.data().length;
                      byte[] rest = Arrays.copyOfRange(whole.data(), Math.min(offset, end), end);
                      return new StoredRecord(whole.state(), whole.owner(), rest);
                    }));
  }

  /** Removes the record if {@code owner} has it and it is not running. True if none is left. */
  CompletableFuture<Boolean> forget(RecordId id, long owner);

  /**
   * Up to {@code limit} lapsed records that have not been {@linkplain #enlist enlisted} under their
   * present owner, also one that has expired within the last hour, unless its key was claimed
   * again. A lock, whose retention is zero, is never among them. Every node calls this every few
   * seconds, and again at once if it got {@code limit}.
   */
  CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit);

  /**
   * Lists a record that {@code owner} has and that is lapsed, or gives one that is listed under
   * that owner this follow-up in place of its own. A listed record keeps its start time. An expired
   * record is not listed, but is no longer {@linkplain #lost lost} either.
   *
   * @return true for the one call, among all nodes, that ends its being lost
   */
  CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing);

  /**
   * For each queue, up to {@code limit} listed records that are not running and whose follow-up's
   * time has come, the earliest first. One stays due until it is enlisted again, rewritten or taken
   * over, or leaves the list.
   */
  CompletableFuture<List<UnsettledRun>> due(String namespace, Set<String> queues, int limit);

  /**
   * Listed records, ordered by start time in milliseconds and then by the bytes of the reference.
   * There are fewer than {@code limit} only at the end of the list.
   */
  CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit);

  /** Counts the listed records. */
  CompletableFuture<ListTotals> totals(String namespace);

  /**
   * Adds a step's entry, atomically with the check that the lease's owner has the record and has
   * neither completed nor abandoned it. An entry that is there already stays as it is. Where claims
   * are confirmed by replicas, so is this.
   *
   * @return false if the check fails, and nothing was written
   */
  CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data);

  /**
   * The entries of a record's present claim. After a take-over has been answered, this has every
   * entry that an earlier owner has added or ever will.
   */
  CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id);

  /**
   * The heads of those entries, for the list and to learn their size. A store with a server
   * overrides this, so that it does not load them.
   */
  default CompletableFuture<SortedMap<Integer, StepHead>> stepHeads(RecordId id) {
    return steps(id)
        .thenApply(
            entries -> {
              SortedMap<Integer, StepHead> heads = new TreeMap<>();
              entries.forEach((number, entry) -> heads.put(number, StepHead.of(entry)));
              return heads;
            });
  }

  /**
   * Tells, once, of records that the store has acknowledged and then lost, as in a restart. Every
   * node calls this every few seconds. A store that wraps another passes it on.
   */
  default CompletableFuture<Optional<LostRecords>> losses(String namespace) {
    return CompletableFuture.completedFuture(Optional.empty());
  }

  /**
   * What {@code transactional} runs and {@code inTransaction} steps need. Empty unless the records
   * are in the application's own database. A store that wraps another passes this on.
   */
  default Optional<TransactionalStore> transactional() {
    return Optional.empty();
  }

  /** Closes what the store itself opened. */
  @Override
  void close();
}
