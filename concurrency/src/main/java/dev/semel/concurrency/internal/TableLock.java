package dev.semel.concurrency.internal;

import dev.semel.Attempt;
import dev.semel.concurrency.NamedLock;
import dev.semel.concurrency.SqlWork;
import dev.semel.concurrency.Task;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.transaction.Participant;
import dev.semel.internal.transaction.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * One name in a lock table.
 *
 * @param gate is asked under the lock. It throws to refuse the work, or returns what follows its
 *     commit.
 */
public record TableLock(LockTable table, String name, Duration limit, Supplier<Runnable> gate)
    implements NamedLock {
  public NamedLock guardedBy(Supplier<Runnable> other) {
    return new TableLock(table, name, limit, other);
  }

  @Override
  public NamedLock waiting(Duration wait) {
    return new TableLock(table, name, LockSettings.WAIT.parse(wait.toString()), gate);
  }

  @Override
  public <T, E extends Throwable> T call(Task<T, E> work) throws E {
    ThreadLocks mine = table.ofThisThread();
    boolean outermost = !mine.held.containsKey(name);
    try {
      if (outermost) {
        mine.held.put(name, table.take(name, limit));
      }
      try {
        Runnable afterCommit = gate.get();
        T result = work.run();
        mine.afterCommit(afterCommit);
        return result;
      } finally {
        if (outermost) {
          mine.releaseAfterTransactions(name);
        }
      }
    } finally {
      mine.forgetIfIdle();
    }
  }

  @Override
  public <T> T inTransaction(DataSource dataSource, SqlWork<T> work) throws SQLException {
    return call(
        () -> {
          ThreadLocks mine = table.ofThisThread();
          Connection open = mine.connections.get(dataSource);
          return open != null ? join(open, work) : begin(mine, dataSource, work);
        });
  }

  @Override
  public <T> T inTransaction(Attempt attempt, SqlWork<T> work) throws SQLException {
    Connection connection = attempt.connection();
    if (attempt instanceof CurrentAttempt run && table.ofThisThread().attempts.add(run)) {
      run.participants().add(table.ofThisThread().transactionBegan());
    }
    return call(() -> join(connection, work));
  }

  @Override
  public void verify() {
    ThreadLocks mine = table.ofThisThread();
    Holding holding = mine.held.get(name);
    mine.forgetIfIdle();
    if (holding == null) {
      throw new IllegalStateException("This thread has not taken the lock");
    }
    holding.verify();
  }

  /** Work that fails dooms the transaction that it has joined, even if the caller goes on. */
  private static <T> T join(Connection connection, SqlWork<T> work) throws SQLException {
    try {
      return work.run(connection);
    } catch (SQLException | RuntimeException | Error e) {
      connection.rollback();
      throw e;
    }
  }

  private static <T> T begin(ThreadLocks mine, DataSource dataSource, SqlWork<T> work)
      throws SQLException {
    Participant locks = mine.transactionBegan();
    boolean committed = false;
    try {
      T result =
          Transactions.runAlone(
              dataSource,
              connection -> {
                mine.connections.put(dataSource, connection);
                return work.run(connection);
              },
              locks::beforeCommit);
      committed = true;
      return result;
    } finally {
      mine.connections.remove(dataSource);
      locks.ended(committed);
    }
  }
}
