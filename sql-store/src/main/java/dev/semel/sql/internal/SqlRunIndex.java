package dev.semel.sql.internal;

import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.recovery.StepLog;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Makes a dialect's calls on the list of unsettled runs, each on one of the store's workers. */
final class SqlRunIndex implements RunIndex {
  private final Dialect dialect;
  private final Workers workers;
  private final GroupCommit group;

  SqlRunIndex(Dialect dialect, Workers workers, GroupCommit group) {
    this.group = group;
    this.dialect = dialect;
    this.workers = workers;
  }

  @Override
  public CompletableFuture<StoredRecord> claim(
      Lease lease, Duration resultRetention, boolean resumable, byte[] data) {
    return resumable
        ? workers.submit(
            ReadOnlyRecovery.orReplay(
                dialect, lease.id(), connection -> rows().claimResumable(connection, lease, data)))
        : group.claim(lease, data);
  }

  @Override
  public CompletableFuture<Boolean> abandon(Lease lease, byte[] data, Listing listing) {
    return workers.submit(connection -> rows().abandon(connection, lease, data, listing));
  }

  @Override
  public CompletableFuture<Boolean> completeInDoubt(Lease lease, byte[] data, Listing listing) {
    return workers.submit(connection -> rows().completeInDoubt(connection, lease, data, listing));
  }

  @Override
  public CompletableFuture<List<Run>> lost(String namespace, int limit) {
    return workers.submit(connection -> rows().lost(connection, namespace, limit));
  }

  @Override
  public CompletableFuture<Boolean> enlist(RecordId id, long owner, Listing listing) {
    return workers.submit(connection -> rows().enlist(connection, id, owner, listing));
  }

  @Override
  public CompletableFuture<List<Run>> due(String namespace, Set<String> queues, int limit) {
    return workers.submit(
        connection -> {
          List<Run> due = new ArrayList<>();
          for (String queue : queues) {
            due.addAll(rows().due(connection, namespace, queue, limit));
          }
          return due;
        });
  }

  @Override
  public CompletableFuture<List<Run>> page(String namespace, @Nullable Position after, int limit) {
    return workers.submit(connection -> rows().page(connection, namespace, after, limit));
  }

  @Override
  public CompletableFuture<Totals> totals(String namespace) {
    return workers.submit(connection -> rows().totals(connection, namespace));
  }

  @Override
  public CompletableFuture<Boolean> reopen(Lease lease, long previousOwner, byte[] data) {
    return workers.submit(connection -> rows().reopen(connection, lease, previousOwner, data));
  }

  @Override
  public CompletableFuture<Boolean> rewrite(RecordId id, long owner, byte[] data) {
    return workers.submit(connection -> rows().rewrite(connection, id, owner, data));
  }

  @Override
  public StepLog steps() {
    return new SqlStepLog(dialect, workers);
  }

  private RunRows rows() {
    return dialect.runRows();
  }
}
