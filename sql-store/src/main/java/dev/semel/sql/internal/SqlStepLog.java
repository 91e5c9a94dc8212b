package dev.semel.sql.internal;

import dev.semel.internal.recovery.StepLog;
import dev.semel.internal.transaction.OpenTransaction;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.sql.SQLException;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/** Makes a dialect's calls on steps: a transaction's on its own thread, the others on workers. */
final class SqlStepLog implements StepLog {
  private final StepRows rows;
  private final Workers workers;

  SqlStepLog(Dialect dialect, Workers workers) {
    rows = dialect.stepRows();
    this.workers = workers;
  }

  @Override
  public CompletableFuture<Boolean> append(Lease lease, int number, byte[] data) {
    return workers.submit(connection -> rows.append(connection, lease, number, data));
  }

  @Override
  public CompletableFuture<SortedMap<Integer, byte[]>> read(RecordId id) {
    return workers.submit(connection -> rows.read(connection, id));
  }

  @Override
  public Commit begin(OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException {
    return rows.begin(transaction, lease, number, ifCommittedEarly);
  }
}
