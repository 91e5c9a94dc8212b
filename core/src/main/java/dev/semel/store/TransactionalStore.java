package dev.semel.store;

import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * A store whose records can commit with the application's writes. Its calls block, and run on the
 * application's connection with auto-commit off. The caller commits or rolls back.
 *
 * <ul>
 *   <li>A record commits with the writes of the transaction that won its key, or neither does.
 *   <li>Where the server commits early, as MySQL does at DDL, it commits a lapsed record too.
 *   <li>The key is free again after a rollback, a lost connection, or a whole lease of idleness.
 *   <li>A claim never waits for another transaction, and leaves its own usable.
 *   <li>These records are the same as those of {@link Store}, so that a transactional and a leased
 *       run of one key exclude each other.
 * </ul>
 *
 * <p>{@code TransactionalStoreContract} in {@code semel-testkit} tests all of this.
 */
public interface TransactionalStore {
  /** Where the transactions get their connections. */
  DataSource dataSource();

  /** Looks for the record, and if there is none takes its key until the transaction ends. */
  Claimed claim(OpenTransaction transaction, Lease lease, Doubt doubt) throws SQLException;

  /**
   * Prepares a transaction that has just begun to end with a step's entry. The server ends the
   * transaction if it is idle for a whole lease.
   *
   * @param ifCommittedEarly the entry that must be there if the server commits the transaction by
   *     itself before {@link Completion#write}, as MySQL does for DDL
   * @return what adds the entry last, with the check of {@link Store#appendStep} as a locking read:
   *     no take-over passes between it and the commit, and no renewal makes it fail, at any
   *     isolation level. If the check fails it throws {@link NotOwner}, and nothing is committed.
   */
  Completion beginStep(
      OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException;

  /**
   * Throws {@link StoreException.Kind#MISCONFIGURED}, with the cure, if the server is known to take
   * no result of that many bytes. This holds for leased runs too.
   */
  default void requireRoomFor(long bytes) {}

  /**
   * Throws {@link StoreException.Kind#MISCONFIGURED}, with the cure, if the database is known to
   * have a table whose writes no rollback undoes.
   */
  default void requireRollback() {}

  /** The lapsed record that is left if the server commits early. */
  record Doubt(Duration retention, Supplier<byte[]> data) {}

  /** How a claim went. */
  sealed interface Claimed {}

  /** There is a record. */
  record Found(StoredRecord record) implements Claimed {}

  /** Another transaction has the key, or has committed a record that this one's snapshot hides. */
  record Busy() implements Claimed {}

  /** This transaction has the key. */
  record Won(Completion completion) implements Claimed {}

  /**
   * Writes the completed record or a step's entry, and throws unless the transaction that was begun
   * can still commit.
   */
  interface Completion {
    /** With {@code andCommit}, the commit travels in the same round trip. */
    void write(byte[] data, boolean andCommit) throws SQLException;

    /**
     * Whether the server has committed the transaction by itself, so that a rollback does not undo
     * all. Ask before the rollback. Throws if that cannot be found out.
     */
    default boolean wasCommittedEarly() throws SQLException {
      return false;
    }
  }

  /** The run's record has gone to another owner, or is finished. */
  final class NotOwner extends SQLException {
    /** Makes the failure of a step's check. */
    public NotOwner() {
      super("the run's record has gone to another owner");
    }
  }
}
