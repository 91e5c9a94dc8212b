package dev.semel.concurrency.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.internal.transaction.Participant;
import java.sql.Connection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;

/** The locks that one thread has, and the transactions that they must outlast. */
public final class ThreadLocks {
  final Map<String, Holding> held = new HashMap<>();
  final IdentityHashMap<DataSource, Connection> connections = new IdentityHashMap<>();

  /** The runs whose transactions are among those that are open. */
  final Set<Attempt> attempts = new HashSet<>();

  private final Deque<Runnable> afterCommit = new ArrayDeque<>();
  private final List<String> toRelease = new ArrayList<>();
  private final Runnable onIdle;
  private int transactions;

  ThreadLocks(Runnable onIdle) {
    this.onIdle = onIdle;
  }

  /** Notes a transaction, whose owner must tell the participant of its commit and its end. */
  public Participant transactionBegan() {
    transactions++;
    return new Participant() {
      @Override
      public void beforeCommit() {
        held.values().forEach(Holding::verify);
      }

      @Override
      public void ended(boolean committed) {
        transactions--;
        if (transactions == 0) {
          finish(committed);
        }
        forgetIfIdle();
      }
    };
  }

  public boolean holdsAny() {
    return !held.isEmpty();
  }

  public boolean isInTransaction() {
    return transactions > 0;
  }

  /** Acts once the outermost transaction has committed, or now if there is none. */
  void afterCommit(Runnable action) {
    afterCommit.add(action);
    if (transactions == 0) {
      finish(true);
    }
  }

  void releaseAfterTransactions(String name) {
    toRelease.add(name);
    if (transactions == 0) {
      finish(true);
    }
  }

  private void finish(boolean committed) {
    while (!afterCommit.isEmpty()) {
      Runnable action = afterCommit.remove();
      if (committed) {
        action.run();
      }
    }
    while (!toRelease.isEmpty()) {
      requireNonNull(held.remove(toRelease.remove(toRelease.size() - 1))).release();
    }
  }

  void forgetIfIdle() {
    if (transactions == 0 && held.isEmpty()) {
      onIdle.run();
    }
  }
}
