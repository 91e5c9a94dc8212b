package dev.semel.internal.transaction;

import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A store whose records can commit with the application's writes. Its calls block. */
public interface TransactionalStore {
  /** Where the transactions get their connections. */
  DataSource dataSource();

  /** Looks for the record, and if there is none takes its key until the transaction ends. */
  Claimed claim(Connection connection, Lease lease) throws SQLException;

  /** How a claim went. */
  sealed interface Claimed {}

  /** There is a record. */
  record Found(StoredRecord record) implements Claimed {}

  /** Another open transaction has the key. */
  record Busy() implements Claimed {}

  /** This transaction has the key. */
  record Won(Completion completion) implements Claimed {}

  /** Writes the completed record, and throws unless the transaction that won can still commit. */
  interface Completion {
    /** With {@code andCommit}, the commit travels in the same round trip. */
    void write(byte[] data, boolean andCommit) throws SQLException;
  }

  /** The transactional side of a store, which the store's own API does not show. */
  static @Nullable TransactionalStore of(Store store) {
    return store instanceof Source source ? source.transactional() : null;
  }

  /** A store that has such a side. */
  interface Source {
    TransactionalStore transactional();
  }
}
