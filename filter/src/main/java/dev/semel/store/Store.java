package dev.semel.store;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps records, each changed atomically and only by its owner. Time is the store's own.
 *
 * <pre>
 * absent   -- claim -----------------&gt; running
 * running  -- lease ends, abandon ---&gt; lapsed
 * lapsed   -- renew, takeOver -------&gt; running
 * running or lapsed -- complete -----&gt; completed
 * running or lapsed -- release ------&gt; absent
 * lapsed or completed -- retention --&gt; absent
 * </pre>
 *
 * <p>No method blocks, since one thread renews every lease. A call reports failure through its
 * future, as a {@link StoreException}. A caller that stops waiting completes that future itself,
 * which a store may take as a sign of a dead connection. If the call has not left the store's own
 * queue by then, the store may drop it and let the future fail as {@link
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
   * Creates a running record unless there is a record, and returns whichever is there afterwards.
   * The caller has won if it is the owner. Fails for an owner that was {@linkplain #release
   * released}.
   */
  CompletableFuture<StoredRecord> claim(Lease lease, byte[] data);

  /** Starts the lease anew, even a lapsed one. False if it was ended, abandoned or taken over. */
  CompletableFuture<Boolean> renew(Lease lease);

  /**
   * Completes the owner's record and starts its retention. If the store has lost the record it
   * creates it, which still stops later runs. False if another owner has the record, or this one
   * was released. Fails with {@link StoreException.Kind#FULL} if the data does not fit.
   */
  CompletableFuture<Boolean> complete(Lease lease, byte[] data);

  /**
   * Removes the owner's record unless it is completed. Whether or not there is one, refuses that
   * owner for {@link #RELEASE_MEMORY}: a claim that timed out may still be on its way.
   */
  CompletableFuture<Void> release(Lease lease);

  /** Makes the owner's record lapse now, with new data. False if it is completed or another's. */
  CompletableFuture<Boolean> abandon(Lease lease, byte[] data);

  /** Gives the record to a new owner, if it is lapsed and {@code previousOwner} still has it. */
  CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data);

  /** Reads a record and changes nothing. Start-up and health checks call this too. */
  CompletableFuture<Optional<StoredRecord>> find(RecordId id);

  /** Removes the record if {@code owner} has it and it is not running. True if none is left. */
  CompletableFuture<Boolean> forget(RecordId id, long owner);

  /** Closes what the store itself opened. */
  @Override
  void close();
}
