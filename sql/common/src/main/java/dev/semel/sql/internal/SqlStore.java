package dev.semel.sql.internal;

import dev.semel.internal.transaction.TakenLocks;
import dev.semel.store.Lease;
import dev.semel.store.ListPosition;
import dev.semel.store.ListTotals;
import dev.semel.store.Listing;
import dev.semel.store.OpenTransaction;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import dev.semel.store.TransactionalStore.Claimed;
import dev.semel.store.TransactionalStore.Won;
import dev.semel.store.UnsettledRun;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Keeps records in the table {@code semel_record} of any database that has a {@link Dialect}. */
public final class SqlStore implements Store {
  private final Dialect dialect;
  private final LeasedRows rows;
  private final RunRows runs;
  private final SqlSteps steps;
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
    runs = dialect.runRows();
    steps = new SqlSteps(dialect, workers);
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
  @SuppressWarnings("NullAway") // The only value of Void is null.
  public CompletableFuture<Void> check(String namespace) {
    return workers.submit(
        connection -> {
          var unused = rows.find(connection, new RecordId(namespace, ""));
          return null;
        });
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return group.claim(lease, resumable, data);
  }

  @Override
  public CompletableFuture<StoredRecord> create(Lease lease, byte[] data) {
    return group.create(lease, data);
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
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return workers.submit(connection -> runs.abandon(connection, lease, data, listing));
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
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return workers.submit(connection -> runs.completeInDoubt(connection, lease, data, listing));
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return workers.submit(connection -> runs.reopen(connection, lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return workers.submit(connection -> runs.rewrite(connection, id, owner, data));
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> lost(String namespace, int limit) {
    return workers.submit(connection -> runs.lost(connection, namespace, limit));
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return workers.submit(connection -> runs.enlist(connection, id, owner, listing));
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> due(
      String namespace, Set<String> queues, int limit) {
    return workers.submit(
        connection -> {
          List<UnsettledRun> due = new ArrayList<>();
          for (String queue : queues) {
            due.addAll(runs.due(connection, namespace, queue, limit));
          }
          return due;
        });
  }

  @Override
  public CompletableFuture<List<UnsettledRun>> page(
      String namespace, @Nullable ListPosition after, int limit) {
    return workers.submit(connection -> runs.page(connection, namespace, after, limit));
  }

  @Override
  public CompletableFuture<Optional<StoredRecord>> findFrom(RecordId id, int offset) {
    return workers.submit(connection -> runs.findFrom(connection, id, offset));
  }

  @Override
  public CompletableFuture<ListTotals> totals(String namespace) {
    return workers.submit(connection -> runs.totals(connection, namespace));
  }

  @Override
  public CompletableFuture<Boolean> appendStep(Lease lease, int number, byte[] data) {
    return group.appendStep(lease, number, data);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> steps(RecordId id) {
    return steps.read(id);
  }

  @Override
  public CompletableFuture<SortedMap<Integer, StepHead>> stepHeads(RecordId id) {
    return steps.heads(id);
  }

  @Override
  public Optional<TransactionalStore> transactional() {
    return Optional.of(transactional);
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
      Claimed claimed = dialect.claimInTransaction(transaction, lease, doubt, readOnly);
      if (!(claimed instanceof Won won)) {
        return claimed;
      }
      var checked = new SnapshotCheck(transaction, won.completion(), dialect, workers);
      TakenLocks.follow(transaction, checked::lockTaken);
      return new Won(checked);
    }

    @Override
    public Completion beginStep(
        OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
        throws SQLException {
      return steps.begin(transaction, lease, number, ifCommittedEarly);
    }

    @Override
    public void requireRoomFor(long bytes) {
      dialect.requireRoomFor(bytes);
    }

    @Override
    public void requireRollback() {
      dialect.requireRollback();
    }
  }
}
