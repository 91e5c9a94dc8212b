package dev.semel.internal.transaction;

import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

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
   * Throws {@link StoreException.Kind#MISCONFIGURED}, with the cure, if the server is known to take
   * no result of that many bytes. This holds for leased runs too.
   */
  default void requireRoomFor(long bytes) {}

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

  /** Writes the completed record, and throws unless the transaction that won can still commit. */
  interface Completion {
    /** With {@code andCommit}, the commit travels in the same round trip. */
    void write(byte[] data, boolean andCommit) throws SQLException;

    /** Takes the claim back, so that the transaction may commit and leave no record. */
    default void withdraw() throws SQLException {}

    /**
     * Whether the server has committed the transaction by itself, so that a rollback does not undo
     * all. Ask before the rollback. Throws if that cannot be found out.
     */
    default boolean wasCommittedEarly() throws SQLException {
      return false;
    }
  }

  /** Null for a store that cannot write records within a transaction. */
  static @Nullable TransactionalStore of(Store store) {
    return store instanceof Source source ? source.transactional() : null;
  }

  /** Implemented by a {@link Store} that can also write records within a transaction. */
  interface Source {
    TransactionalStore transactional();
  }
}
