package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.StoreException;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;

/**
 * All that {@link SqlStore} needs to know of one kind of database. Each store has its own instance.
 */
public interface Dialect {
  /** Frees a store thread from a server that does not answer. Callers give up sooner. */
  Duration NETWORK_TIMEOUT = Duration.ofSeconds(5);

  /** The database's name in messages, such as "PostgreSQL". */
  String product();

  /** The word in the names of the store's artifact and threads, such as "postgres". */
  String id();

  /** Whether the database that a driver reports by this product name speaks this dialect. */
  boolean accepts(String productName);

  RecordTable table();

  LeasedRows leasedRows();

  RunRows runRows();

  StepRows stepRows();

  /**
   * Does {@link TransactionalStore#claim}, once the table is there. A connection that turns out to
   * be read-only is reported to {@code readOnly}.
   */
  TransactionalStore.Claimed claimInTransaction(
      OpenTransaction transaction,
      Lease lease,
      TransactionalStore.Doubt doubt,
      ReadOnlyRecovery readOnly)
      throws SQLException;

  /** Does {@link TransactionalStore#requireRoomFor}. */
  default void requireRoomFor(long bytes) {}

  /** Does {@link TransactionalStore#requireRollback}. */
  default void requireRollback() {}

  /**
   * Whether the store's own calls get connections in auto-commit mode and at READ COMMITTED. If
   * not, auto-commit is off and the level is the application's.
   */
  default boolean usesAutoCommit() {
    return false;
  }

  /**
   * The driver's options for the store's own connections to a URL. The application's override them.
   */
  Map<String, String> driverDefaults(String url);

  /** Whether this is the driver's plain data source, which opens a new connection each time. */
  boolean isUnpooled(DataSource dataSource) throws SQLException;

  /** Called before each transaction on a connection that the store itself has borrowed. */
  void prepare(Connection connection) throws SQLException;

  /** Called after that, on a connection for the store's own calls and no transaction's. */
  default void setUpOwnSession(Connection connection) throws SQLException {}

  /** Undoes that, on a connection that goes back to the application's pool. */
  default void resetOwnSession(Connection connection) throws SQLException {}

  /** How a statement names {@code semel_record} on a connection of the application's. */
  default String recordTableFor(Connection connection) throws SQLException {
    return "semel_record";
  }

  /**
   * Whether a call gave up waiting for a lock. The store's own calls wait on the server for only a
   * moment, and are then made again, so that a locked row takes up no connection.
   */
  boolean isLockTimeout(SQLException failure);

  /** Whether a statement failed because the connection may not write. */
  boolean isReadOnly(SQLException failure);

  /**
   * Classifies the failure of a call that was not applied. {@code message} is the driver's first
   * line.
   */
  StoreException.Kind kindOf(SQLException failure, String message);
}
