package dev.semel.internal.recovery;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The side of a store that finds lost runs and lists the unsettled ones, for all nodes. It never
 * reads a record's data. The rules of {@link Store} on blocking, failures and repeats hold here
 * too.
 *
 * <pre>
 * claim -- lease ends --&gt; lost -- enlist --&gt; listed -- follow-up's time comes --&gt; due
 * </pre>
 *
 * <p>A record stays listed through {@link Store#takeOver}, {@link Store#renew} and {@link #reopen}.
 * It leaves the list when {@link Store#complete} completes it, or when it is forgotten, released or
 * expired. If a node of the first release has done that, it leaves a few calls of {@link #lost}
 * later. No call takes longer because there are many finished records, and only {@link #totals}
 * because there are many listed ones.
 *
 * <p>A store may lack the rights or the schema for this. Then {@link #claim} of a run that is not
 * resumable, {@link #abandon} and {@link #completeInDoubt} do what {@link Store} does, and whatever
 * else cannot work fails as {@link StoreException.Kind#MISCONFIGURED}, naming the cure.
 */
public interface RunIndex {
  /**
   * {@link Store#claim} for a run. Whenever the claim has landed, {@link #lost} can find it: no
   * crash between two writes hides it.
   *
   * @param resultRetention what the record will be completed with, which may be much shorter than
   *     the lease's retention
   * @param resumable whether the run may get steps. A record that this claim creates has none.
   */
  CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data);

  /** {@link Store#abandon} and then {@link #enlist}. */
  CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing);

  /**
   * {@link Store#complete} for a result that leaves the run in doubt, so that the record is listed.
   * No crash leaves it completed and not listed. A store that cannot list it keeps it only for the
   * listing's {@code delay}.
   */
  CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing);

  /**
   * Up to {@code limit} lapsed records that have not been {@linkplain #enlist enlisted} under their
   * present owner, also one that has expired within the last hour, unless its key was claimed
   * again. Every node calls this every few seconds, and again at once if it got {@code limit}.
   *
   * <p>It also finds those that {@link Store#claim} made, as nodes of the first release do, but may
   * take long to. A lock, whose retention is zero, is never among them.
   */
  CompletableFuture<List<Run>> lost(String namespace, int limit);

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
  CompletableFuture<List<Run>> due(String namespace, Set<String> queues, int limit);

  /**
   * Listed records, ordered by start time in milliseconds and then by the bytes of the reference.
   * There are fewer than {@code limit} only at the end of the list.
   */
  CompletableFuture<List<Run>> page(String namespace, @Nullable Position after, int limit);

  CompletableFuture<Totals> totals(String namespace);

  /** {@link Store#takeOver} for a completed record. */
  CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data);

  /**
   * Replaces the data of a completed record that {@code owner} has, and drops its follow-up. The
   * record expires when it would have, and stays listed if it is.
   */
  CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data);

  /** Where a resumable run's steps are kept. */
  StepLog steps();

  /**
   * How a record is listed.
   *
   * @param startedAt null for a record of the first release, for which the store takes the end of
   *     its lease
   * @param queue names who follows the record up, in up to 43 letters, digits, '-' and '_'. Null if
   *     it only waits for an operator.
   * @param delay from now until the follow-up is due
   */
  record Listing(@Nullable Instant startedAt, @Nullable String queue, Duration delay) {}

  /**
   * A record that is lost or listed.
   *
   * @param startedAt as it is listed; null in the answers of {@link #lost} and {@link #due}
   */
  record Run(RecordId id, StoredRecord record, @Nullable Instant startedAt) {}

  /** A place in the list, whose record need not be there any more. */
  record Position(Instant startedAt, String reference) {}

  /** How many records are listed, and the earliest start among them. */
  record Totals(long count, @Nullable Instant oldest) {}

  /** Null for a store that has no index, as one written against the first release. */
  static @Nullable RunIndex of(Store store) {
    return store instanceof Source source ? source.runIndex() : null;
  }

  /** Implemented by a {@link Store} that has an index. */
  interface Source {
    RunIndex runIndex();
  }
}
