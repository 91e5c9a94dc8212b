package dev.semel.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.semel.CommitException;
import dev.semel.Decision;
import dev.semel.Steps;
import dev.semel.internal.LogText;
import dev.semel.internal.record.StepEntry;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.EngineContext;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.transaction.ClosingWrite;
import dev.semel.internal.transaction.LentConnection;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.internal.transaction.Transaction;
import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One {@code inTransaction} step: the application's writes and then its entry, in one commit. */
final class StepTransaction {
  private final EngineContext context;
  private final Call call;
  private final Lease lease;
  private final Journal journal;
  private final RunProgress progress;
  private final String step;
  private final int number;
  private TransactionalStore.@Nullable Completion commit;

  StepTransaction(
      EngineContext context,
      Call call,
      Lease lease,
      Journal journal,
      RunProgress progress,
      String step,
      int number) {
    this.context = context;
    this.call = call;
    this.lease = lease;
    this.journal = journal;
    this.progress = progress;
    this.step = step;
    this.number = number;
  }

  void run(Steps.Work<Connection, byte[], Exception> work) throws Exception {
    Transaction transaction = begin();
    var lent = new LentConnection(transaction.watched());
    byte[] data;
    progress.setInTransaction(true);
    try {
      data = context.codec().seals().done(call.id(), step, work.run(lent.get())).encode();
    } catch (Exception | Error e) {
      stopIfCommittedEarly();
      transaction.rollback();
      throw e;
    } finally {
      progress.setInTransaction(false);
      lent.takeBack();
    }
    var write = new EntryWrite(transaction.connection(), lent, data);
    try {
      transaction.commit(write);
    } catch (SQLException | RuntimeException e) {
      throw failure(write, e);
    }
  }

  private Transaction begin() {
    TransactionalStore database = context.database();
    if (database == null) {
      throw StepNames.misused(
          step,
          "is inTransaction, which needs a SQL store, and the store is "
              + context.store()
              + ". Keep the records in the application's database, or make the step idempotent.");
    }

    Transaction transaction = null;
    try {
      transaction =
          context.transactions().beginStep(database.dataSource(), call.policy().isolation());
      byte[] inDoubt = StepEntry.mark(step, StepEntry.State.BEGUN).encode();
      commit = database.beginStep(transaction, lease, number, inDoubt);
      return transaction;
    } catch (SQLException | RuntimeException e) {
      if (transaction != null) {
        transaction.rollback();
      }
      if (e instanceof SettingException
          || (e instanceof StoreException store
              && store.kind() == StoreException.Kind.MISCONFIGURED)) {
        throw StepNames.misused(
            step, "is inTransaction, like a transactional run: " + e.getMessage());
      }
      throw e instanceof TransactionalStore.NotOwner
          ? notOwner()
          : journal.entries.stop(Decision.STORE_UNAVAILABLE, e);
    }
  }

  /** If the server cannot say, the next try reads it from the log. */
  private void stopIfCommittedEarly() {
    try {
      if (requireNonNull(commit).wasCommittedEarly()) {
        var unused = journal.stops.doubt(step, false);
      }
    } catch (SQLException e) {
      var unused = journal.entries.stop(Decision.STORE_UNAVAILABLE, e);
    }
  }

  private RuntimeException failure(EntryWrite write, Exception cause) {
    if (SqlStates.causes(cause).anyMatch(TransactionalStore.NotOwner.class::isInstance)) {
      return notOwner();
    }
    if (write.leavesUnsure(cause)) {
      return journal.entries.stop(Decision.STORE_UNAVAILABLE, cause);
    }
    if (!write.hasBegun() && cause instanceof RuntimeException ofFlush) {
      return ofFlush;
    }
    return new CommitException(
        SqlStates.isConflict(cause)
            ? CommitException.Kind.CONFLICT
            : CommitException.Kind.ROLLED_BACK,
        "the step "
            + LogText.quoted(step)
            + " could not commit, and runs again when its run is resumed",
        cause);
  }

  /** A routing data source may have led the step to a database that has no such record. */
  private RuntimeException notOwner() {
    try {
      Optional<StoredRecord> found = context.store().await("find", store -> store.find(call.id()));
      if (found
          .filter(
              record ->
                  record.owner() == lease.owner() && record.state() == StoredRecord.State.RUNNING)
          .isPresent()) {
        return StepNames.misused(
            step,
            "is inTransaction, but its connection leads to another database or schema than the"
                + " store's. Nothing was saved. Make it an idempotent step, under its key.");
      }
      return journal.entries.stop(Decision.IN_PROGRESS, null);
    } catch (StoreException e) {
      return journal.entries.stop(Decision.IN_PROGRESS, e);
    }
  }

  private final class EntryWrite extends ClosingWrite {
    private final byte[] data;
    private boolean askedServer;

    EntryWrite(Connection connection, LentConnection lent, byte[] data) {
      super(connection, lent, lease.duration());
      this.data = data;
    }

    @Override
    protected void send(boolean andCommit) throws SQLException {
      requireNonNull(commit).write(data, andCommit);
    }

    @Override
    public void beforeRollback() {
      if (!askedServer) {
        askedServer = true;
        stopIfCommittedEarly();
      }
    }
  }
}
