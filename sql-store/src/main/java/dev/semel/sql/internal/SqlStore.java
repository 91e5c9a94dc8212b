package dev.semel.sql.internal;

import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.transaction.OpenTransaction;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.sql.DataSource;

/** Keeps records in the table {@code semel_record} of any database that has a {@link Dialect}. */
public final class SqlStore implements Store, RunIndex.Source, TransactionalStore.Source {
  private final Dialect dialect;
  private final LeasedRows rows;
  private final Schema schema;
  private final Workers workers;
  private final GroupCommit group;
  private final Purge purge;
  private final TransactionalStore transactional;
  private final String name;
  private final Runnable closePool;

  private SqlStore(
      Dialect dialect,
      DataSource application,
      Connections own,
      boolean createSchema,
      String name,
      Runnable closePool) {
    this.dialect = dialect;
    this.name = name;
    this.closePool = closePool;
    rows = dialect.leasedRows();
    schema = new Schema(dialect, createSchema);
    var readOnly = new ReadOnlyRecovery(own, application);
    workers = new Workers(dialect, own, schema, readOnly, name);
    group = new GroupCommit(dialect, workers, name);
    purge = new Purge(dialect, workers, readOnly);
    transactional = new Transactional(application, readOnly);
  }

  /**
   * A store with pools of its own.
   *
   * @param server the driver's plain data source
   * @param address names the server in messages, and so holds no password
   */
  public static Store open(Dialect dialect, DataSource server, String address, UrlOptions options) {
    var pool = new TransactionPool(dialect, server, options.poolSize());
    return new SqlStore(
        dialect,
        pool,
        OwnPool.of(server, dialect),
        options.createSchema(),
        dialect.product() + " at " + address,
        pool::close);
  }

  /** A store on the application's data source, which it leaves open. */
  public static Store using(Dialect dialect, DataSource application, boolean createSchema) {
    return new SqlStore(
        dialect,
        application,
        Connections.apartFrom(application, dialect),
        createSchema,
        dialect.product(),
        () -> {});
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return group.claim(lease, data);
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return workers.submit(connection -> rows.renew(connection, lease));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return group.complete(lease, data);
  }

  @Override
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> release(Lease lease) {
    return workers.submit(
        connection -> {
          rows.release(connection, lease);
          return null;
        });
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return workers.submit(connection -> rows.abandon(connection, lease, data));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return workers.submit(connection -> rows.takeOver(connection, lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return workers.submit(connection -> rows.find(connection, id));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return workers.submit(connection -> rows.forget(connection, id, owner));
  }

  @Override
  public RunIndex runIndex() {
    return new SqlRunIndex(dialect, workers, group);
  }

  @Override
  public TransactionalStore transactional() {
    return transactional;
  }

  @Override
  public void close() {
    purge.close();
    workers.close();
    closePool.run();
  }

  @Override
  public String toString() {
    return name;
  }

  /**
   * If the server was down at start-up, the table is not set up yet. Any call on a worker does
   * that.
   */
  private void awaitSchema() {
    if (!schema.isReady()) {
      try {
        workers.submit(connection -> true).join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof StoreException known ? known : e;
      }
    }
  }

  private final class Transactional implements TransactionalStore {
    private final DataSource application;
    private final ReadOnlyRecovery readOnly;

    Transactional(DataSource application, ReadOnlyRecovery readOnly) {
      this.application = application;
      this.readOnly = readOnly;
    }

    @Override
    public DataSource dataSource() {
      return application;
    }

    @Override
    public Claimed claim(OpenTransaction transaction, Lease lease, TransactionalStore.Doubt doubt)
        throws SQLException {
      awaitSchema();
      return dialect.claimInTransaction(transaction, lease, doubt, readOnly);
    }

    @Override
    public void requireRoomFor(long bytes) {
      dialect.requireRoomFor(bytes);
    }
  }
}
