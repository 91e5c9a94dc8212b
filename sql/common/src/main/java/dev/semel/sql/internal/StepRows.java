package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.SortedMap;

/** A dialect's SQL for the methods of {@code Store} on steps, which has their rules. */
public interface StepRows {
  /** Gets its connection as the methods of {@link LeasedRows} do. */
  boolean append(Connection connection, Lease lease, int number, byte[] data) throws SQLException;

  /** Up to so many bytes of each entry. Gets its connection as {@link LeasedRows} does. */
  SortedMap<Integer, StepHead> read(Connection connection, RecordId id, int bytes)
      throws SQLException;

  /** Runs on the application's connection and thread. */
  TransactionalStore.Completion begin(
      OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException;
}
