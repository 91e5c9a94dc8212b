package dev.semel.sql.internal;

import static dev.semel.store.StoredRecord.State.RUNNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.RecordId;
import dev.semel.store.StepHead;
import dev.semel.store.TransactionalStore.Completion;
import dev.semel.store.TransactionalStore.NotOwner;
import java.sql.SQLException;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Makes a dialect's calls on steps: a transaction's on its own thread, the others on workers. */
final class SqlSteps {
  /** No database takes a longer value. */
  private static final int WHOLE = 1 << 30;

  private final StepRows rows;
  private final LeasedRows records;
  private final Workers workers;

  SqlSteps(Dialect dialect, Workers workers) {
    rows = dialect.stepRows();
    records = dialect.leasedRows();
    this.workers = workers;
  }

  CompletableFuture<SortedMap<Integer, byte[]>> read(RecordId id) {
    return workers.submit(
        connection -> {
          SortedMap<Integer, byte[]> entries = new TreeMap<>();
          rows.read(connection, id, WHOLE)
              .forEach((number, all) -> entries.put(number, all.data()));
          return entries;
        });
  }

  CompletableFuture<SortedMap<Integer, StepHead>> heads(RecordId id) {
    return workers.submit(connection -> rows.read(connection, id, StepHead.BYTES));
  }

  Completion begin(OpenTransaction transaction, Lease lease, int number, byte[] ifCommittedEarly)
      throws SQLException {
    Completion commit;
    try {
      commit = rows.begin(transaction, lease, number, ifCommittedEarly);
    } catch (NotOwner e) {
      throw explained(e, lease);
    }
    return new Completion() {
      @Override
      public void write(byte[] data, boolean andCommit) throws SQLException {
        try {
          commit.write(data, andCommit);
        } catch (NotOwner e) {
          throw explained(e, lease);
        }
      }

      @Override
      public boolean wasCommittedEarly() throws SQLException {
        return commit.wasCommittedEarly();
      }
    };
  }

  /**
   * A step also finds no record of its owner's where a routing data source has led it to another
   * database. That would look like a busy run for ever, so the store's own connection is asked.
   */
  private SQLException explained(NotOwner failure, Lease lease) {
    boolean stillItsOwn =
        workers
            .submit(connection -> records.find(connection, lease.id()))
            .orTimeout(Dialect.NETWORK_TIMEOUT.toMillis(), MILLISECONDS)
            .exceptionally(unknown -> Optional.empty())
            .join()
            .filter(found -> found.owner() == lease.owner() && found.state() == RUNNING)
            .isPresent();
    return stillItsOwn
        ? new SQLException(
            "The step's connection leads to another database or schema than the one that holds its"
                + " run's record, so the two cannot commit together. Make the step idempotent.",
            "55000")
        : failure;
  }
}
