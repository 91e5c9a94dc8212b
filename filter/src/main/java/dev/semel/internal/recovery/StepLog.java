package dev.semel.internal.recovery;

import dev.semel.internal.transaction.OpenTransaction;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.sql.SQLException;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/**
 * The steps of resumable runs: for each claim, numbered entries that are only ever added. They last
 * as long as the record is unfinished, through renewals, abandonment and take-overs, and go
 * atomically when it is completed, forgotten or released. An entry costs the same however many the
 * run has. Numbers start at 0, and may have gaps.
 */
public interface StepLog {
  /**
   * Adds an entry, atomically with the check that the lease's owner has the record and has neither
   * completed nor abandoned it. An entry that is there already stays as it is. Where claims are
   * confirmed by replicas, so is this.
   *
   * @return false if the check fails, and nothing was written
   */
  CompletableFuture<Boolean> append(Lease lease, int number, byte[] data);

  /**
   * The entries of a record's present claim. After a take-over has been answered, this has every
   * entry that an earlier owner has added or ever will.
   */
  CompletableFuture<SortedMap<Integer, byte[]>> read(RecordId id);

  /**
   * Prepares a transaction on the application's connection, which has just begun, to end with an
   * entry. Only a {@link TransactionalStore} can. The transaction is ended by the server if it is
   * idle for a whole lease.
   *
   * @param ifCommittedEarly the entry that must be there if the server commits the transaction by
   *     itself before {@link Commit#write}, as MySQL does for DDL
   */
  default Commit begin(
      OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException {
    throw new UnsupportedOperationException("This store has no transactions");
  }

  /** The end of a step's transaction. Its calls block. */
  interface Commit {
    /**
     * Adds the entry last, with the check of {@link #append} as a locking read: no take-over passes
     * between it and the commit, and no renewal makes it fail, at any isolation level. It throws
     * unless the transaction that was begun can still commit.
     *
     * @param andCommit whether the commit may travel in the same round trip
     * @throws NotOwner if the check fails, and then nothing is committed
     */
    void write(byte[] data, boolean andCommit) throws SQLException;

    /**
     * Asked before a rollback: whether the server has committed by itself, and so it undoes not
     * all.
     */
    default boolean wasCommittedEarly() throws SQLException {
      return false;
    }
  }

  /** The run's record has gone to another owner, or is finished. */
  final class NotOwner extends SQLException {
    public NotOwner() {
      super("the run's record has gone to another owner");
    }
  }
}
