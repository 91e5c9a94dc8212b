package dev.semel.spring.internal.methods;

import dev.semel.concurrency.internal.LockTable;
import dev.semel.concurrency.internal.ThreadLocks;
import dev.semel.internal.transaction.Participant;
import dev.semel.internal.transaction.Transactions;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Reports Spring's transactions to the locks. It hears of each as it begins, since a lock may be
 * taken before one, within one, or within one that has suspended another.
 */
final class LockTransactions implements TransactionExecutionListener {
  private final LockTable locks;

  LockTransactions(LockTable locks) {
    this.locks = locks;
  }

  void watch(Iterable<TransactionManager> managers) {
    for (TransactionManager manager : managers) {
      if (manager instanceof ConfigurableTransactionManager configurable
          && manager instanceof PlatformTransactionManager) {
        configurable.addListener(this);
      }
    }
    // A transaction manager that is not a bean has no listener of ours. So before each lock, look
    // for a transaction on the thread that was not reported, and follow that too.
    locks.beforeLocking(
        () -> {
          if (TransactionSynchronizationManager.isActualTransactionActive()
              && !locks.ofThisThread().isInTransaction()) {
            follow(null);
          }
        });
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null && transaction.isNewTransaction()) {
      follow(transaction instanceof TransactionStatus status ? status : null);
    }
  }

  private void follow(@Nullable TransactionStatus status) {
    if (!TransactionSynchronizationManager.isSynchronizationActive()) {
      return;
    }
    ThreadLocks mine = locks.ofThisThread();
    Participant participant = mine.transactionBegan();
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          /** The flush may wait for rows, so it comes before the last check. */
          @Override
          public void beforeCommit(boolean readOnly) {
            if (mine.holdsAny() && !readOnly) {
              // A run's services have flushed already, and what is unsaved now must stay so.
              if (status != null
                  && !Transactions.OF_RUN.equals(
                      TransactionSynchronizationManager.getCurrentTransactionName())) {
                status.flush();
              }
              participant.beforeCommit();
            }
          }

          @Override
          public void afterCompletion(int outcome) {
            participant.ended(outcome == STATUS_COMMITTED);
          }
        });
  }
}
