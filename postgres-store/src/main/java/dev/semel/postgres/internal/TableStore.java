package dev.semel.postgres.internal;

import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.sql.DataSource;

/** Keeps records in the table {@code semel_record}. */
public final class TableStore implements Store, TransactionalStore.Source {
  private final Schema schema;
  private final Workers workers;
  private final Purge purge;
  private final TransactionalStore transactional;
  private final String name;
  private final Runnable closePool;

  private TableStore(
      DataSource application,
      Connections own,
      Poolers poolers,
      boolean createSchema,
      String name,
      Runnable closePool) {
    this.name = name;
    this.closePool = closePool;
    schema = new Schema(createSchema);
    var readOnly = new ReadOnly(own);
    workers = new Workers(own, schema, poolers, readOnly, name);
    purge = new Purge(workers, readOnly);
    transactional = new TransactionalRows(application, this::awaitSchema, readOnly);
  }

  public static Store open(String text) {
    PostgresUrl url = PostgresUrl.parse(text);
    var poolers = new Poolers(false);
    var pool = new RunsPool(url, poolers);
    return new TableStore(
        pool, OwnPool.of(url.server()), poolers, url.createSchema(), url.name(), pool::close);
  }

  public static Store using(DataSource dataSource, boolean createSchema) {
    return new TableStore(
        dataSource,
        Connections.apartFrom(dataSource),
        new Poolers(true),
        createSchema,
        "PostgreSQL",
        () -> {});
  }

  @Override
  public CompletableFuture<StoredRecord> claim(Lease lease, byte[] data) {
    return workers.submit(connection -> LeasedRows.claim(connection, lease, data));
  }

  @Override
  public CompletableFuture<Boolean> renew(Lease lease) {
    return workers.submit(connection -> LeasedRows.renew(connection, lease));
  }

  @Override
  public CompletableFuture<Boolean> complete(Lease lease, byte[] data) {
    return workers.submit(connection -> LeasedRows.complete(connection, lease, data));
  }

  @Override
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> release(Lease lease) {
    return workers.submit(
        connection -> {
          LeasedRows.release(connection, lease);
          return null;
        });
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data) {
    return workers.submit(connection -> LeasedRows.abandon(connection, lease, data));
  }

  @Override
  public CompletableFuture<Boolean> takeOver(Lease lease, long previousOwner, byte[] data) {
    return workers.submit(
        connection -> LeasedRows.takeOver(connection, lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> find(RecordId id) {
    return workers.submit(connection -> LeasedRows.find(connection, id));
  }

  @Override
  public CompletableFuture<Boolean> forget(RecordId id, long owner) {
    return workers.submit(connection -> LeasedRows.forget(connection, id, owner));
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

  /** The server may have been down at start-up. */
  private void awaitSchema() {
    if (!schema.isReady()) {
      try {
        workers.submit(connection -> true).join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof StoreException known ? known : e;
      }
    }
  }
}
