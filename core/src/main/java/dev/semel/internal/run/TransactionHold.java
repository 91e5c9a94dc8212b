package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.semel.CommitException;
import dev.semel.Decision;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.transaction.ClosingWrite;
import dev.semel.internal.transaction.LentConnection;
import dev.semel.internal.transaction.Participant;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.internal.transaction.Transaction;
import dev.semel.store.TransactionalStore;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a key in the transaction that also has the run's writes and its result. It ends on the
 * thread that began it.
 */
public final class TransactionHold implements Hold {
  private static final Logger log = LoggerFactory.getLogger(TransactionHold.class);

  private final EngineContext context;
  private final Call call;
  private final Entry entry;
  private final Transaction transaction;
  private final TransactionalStore.Completion completion;
  private final Runnable onEnd;
  private final LentConnection lent;
  private final CurrentAttempt attempt;

  private boolean ended;
  private boolean announced;

  /** Null until a rollback is near. */
  private @Nullable Undoing undoing;

  /** How much a rollback undoes. */
  private enum Undoing {
    ALL,
    /** The server has committed by itself, with a record that reads as unknown. */
    NOT_ALL,
    /** It may have done so, and the connection is lost. */
    UNKNOWN
  }

  TransactionHold(
      EngineContext context,
      Call call,
      Entry entry,
      Transaction transaction,
      TransactionalStore.Completion completion,
      Runnable onEnd) {
    this.context = context;
    this.call = call;
    this.entry = entry;
    this.transaction = transaction;
    this.completion = completion;
    this.onEnd = onEnd;
    lent = new LentConnection(transaction.watched());
    attempt = new CurrentAttempt(call, entry.nonce(), false, lent.get());
  }

  @Override
  public CurrentAttempt attempt() {
    return attempt;
  }

  @Override
  public long nanosLeft() {
    return Long.MAX_VALUE;
  }

  @Override
  public CompletableFuture<Boolean> store(Result result, boolean isRedirect) {
    byte[] whole = result.whole();
    if (ended) {
      return completedFuture(false);
    }
    if (whole == null) {
      throw rollBack(
          "the result is incomplete, over max-response or not JSON, and a transactional run must"
              + " store all of it");
    }
    Entry settled = call.settled(entry, isRedirect, context.clock().now());
    commit(context.codec().encode(call.id(), settled.with(new Entry.Finished(whole, true))));
    return completedFuture(true);
  }

  @Override
  public CompletableFuture<Boolean> storeInDoubt(Result result) {
    throw new IllegalStateException("A transactional run leaves no doubt");
  }

  @Override
  public CompletableFuture<Boolean> free() {
    if (!ended) {
      if (isDisconnected() && undoing() == Undoing.ALL) {
        report(
            "the database closed the connection, as it does when the handler is idle for 'lease'",
            null);
      }
      undo();
    }
    return completedFuture(true);
  }

  @Override
  public void announce() {
    announced = true;
  }

  @Override
  public Scheduler scheduler() {
    return Scheduler.BLOCKING;
  }

  /** Rolls back a run that must not commit, and gives the exception that says why. */
  public CommitException rollBack(String reason) {
    return rollBack(reason, null);
  }

  /** The same where an exception has led to it. */
  public CommitException rollBack(String reason, @Nullable Throwable cause) {
    if (!ended) {
      undo();
    }
    return undoing() == Undoing.ALL
        ? rolledBack(CommitException.Kind.ROLLED_BACK, reason, cause)
        : notUndone(cause);
  }

  /** Null unless a rollback for this exception loses writes that were meant to outlast it. */
  public @Nullable String objectionTo(Throwable thrown) {
    return transaction.objectionTo(thrown);
  }

  /** Whether the run has ended in doubt, because the server committed a part of it by itself. */
  public boolean wasCommittedEarly() {
    return undoing == Undoing.NOT_ALL;
  }

  @Override
  public CompletableFuture<Boolean> doubt(Loss loss) {
    throw new IllegalStateException("A transactional run leaves no doubt");
  }

  private void commit(byte[] data) {
    long start = System.nanoTime();
    boolean committed = false;
    var write = new RecordWrite(data);
    try {
      transaction.commit(write);
      committed = true;
      context.store().answered("complete", start);
    } catch (SQLException | RuntimeException e) {
      throw failure(write, e);
    } finally {
      end(committed);
    }
  }

  private void undo() {
    try {
      var unused = undoing();
      transaction.rollback();
    } finally {
      end(false);
    }
  }

  /** The first call must come before the rollback. */
  private Undoing undoing() {
    if (undoing == null) {
      try {
        undoing = completion.wasCommittedEarly() ? Undoing.NOT_ALL : Undoing.ALL;
      } catch (SQLException e) {
        var unused = context.store().failed("release", e);
        undoing = Undoing.UNKNOWN;
      }
    }
    return undoing;
  }

  private CommitException notUndone(@Nullable Throwable cause) {
    return new CommitException(
        CommitException.Kind.UNSURE,
        wasCommittedEarly()
            ? Loss.COMMITTED_EARLY.words()
            : "the connection to the database was lost",
        cause);
  }

  private boolean isDisconnected() {
    try {
      return transaction.connection().isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  private CommitException failure(RecordWrite write, Exception cause) {
    if (undoing != null && undoing != Undoing.ALL) {
      return notUndone(cause);
    }
    if (SqlStates.of(cause).equals(SqlStates.IDLE_TOO_LONG)) {
      return rolledBack(
          CommitException.Kind.ROLLED_BACK,
          "the handler left its transaction idle for longer than 'lease'",
          cause);
    }
    if (write.leavesUnsure(cause)) {
      var unused = context.store().failed("complete", cause);
      return new CommitException(
          CommitException.Kind.UNSURE,
          "the connection to the database was lost before the commit was confirmed",
          cause);
    }
    if (SqlStates.isConflict(cause)) {
      return rolledBack(
          CommitException.Kind.CONFLICT, "the transaction conflicted with another", cause);
    }
    if (SqlStates.of(cause).equals(SqlStates.ABORTED)) {
      return rolledBack(
          CommitException.Kind.ROLLED_BACK,
          "the transaction was marked for rollback, or a statement in it had failed",
          cause);
    }
    return rolledBack(CommitException.Kind.ROLLED_BACK, "the commit failed", cause);
  }

  private CommitException rolledBack(
      CommitException.Kind kind, String reason, @Nullable Throwable cause) {
    report(reason, kind == CommitException.Kind.CONFLICT ? null : cause);
    return new CommitException(kind, reason, cause);
  }

  /** The record is gone with the rest, so only this line leads to what the run did elsewhere. */
  private void report(String reason, @Nullable Throwable cause) {
    log.warn(
        "Rolled back on {}, because {}: reference {}, derived key {}",
        call.route(),
        reason,
        attempt.reference(),
        attempt.derivedKey(),
        cause);
    context
        .events()
        .tell(
            listener -> listener.decided(Decision.ROLLED_BACK, call.route(), attempt.reference()));
  }

  private void end(boolean committed) {
    ended = true;
    lent.takeBack();
    onEnd.run();
    if (wasCommittedEarly()) {
      // The sweep finds the record that was committed, and warns of it.
      context
          .events()
          .tell(
              listener ->
                  listener.decided(Decision.OUTCOME_UNKNOWN, call.route(), attempt.reference()));
    }
    if (announced) {
      context.events().tell(listener -> listener.runEnded(call.route(), call.id().reference()));
    }
    attempt.participants().forEach(participant -> participant.ended(committed));
  }

  private final class RecordWrite extends ClosingWrite {
    private final byte[] data;

    RecordWrite(byte[] data) {
      super(transaction.connection(), lent, call.policy().lease());
      this.data = data;
    }

    @Override
    protected void check() {
      attempt.participants().forEach(Participant::beforeCommit);
    }

    @Override
    protected void send(boolean andCommit) throws SQLException {
      completion.write(data, andCommit);
    }

    @Override
    public void beforeRollback() {
      var unused = undoing();
    }
  }
}
