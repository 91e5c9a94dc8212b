package dev.semel.sql.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.Threads;
import dev.semel.internal.transaction.NetworkTimeout;
import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/** Runs the store's calls on threads of their own, since a store must not block. */
final class Workers {
  private static final int MAX_WAITING = 10_000;

  /** A call that meets a lock is made again for this long, unless its caller gives up sooner. */
  private static final long LONGEST_WAIT = SECONDS.toNanos(10);

  private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(2);
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(250);

  /** One transaction, which the call itself commits. */
  interface SqlCall<T> {
    T on(Connection connection) throws SQLException;
  }

  /** A call is made again if it met a lock, or if its connection was broken or could not write. */
  private enum Try {
    FIRST,
    AFTER_LOCK,
    AFTER_READ_ONLY,
    AFTER_DISCONNECT
  }

  private final Dialect dialect;
  private final Connections connections;
  private final Schema schema;
  private final ReadOnlyRecovery readOnly;
  private final String name;
  private final ThreadPoolExecutor threads;

  Workers(
      Dialect dialect,
      Connections connections,
      Schema schema,
      ReadOnlyRecovery readOnly,
      String name) {
    this.dialect = dialect;
    this.connections = connections;
    this.schema = schema;
    this.readOnly = readOnly;
    this.name = name;
    int size = connections.size();
    threads =
        new ThreadPoolExecutor(
            size,
            size,
            30,
            SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING),
            Threads.named("semel-" + dialect.id()));
    threads.allowCoreThreadTimeOut(true);
  }

  <T> CompletableFuture<T> submit(SqlCall<T> call) {
    var answer = new Answer<T>(name);
    enqueue(call, answer, Try.FIRST, System.nanoTime());
    return answer;
  }

  private <T> void enqueue(SqlCall<T> call, Answer<T> answer, Try which, long since) {
    try {
      threads.execute(() -> run(call, answer, which, since));
    } catch (RejectedExecutionException e) {
      answer.fail(
          new StoreException(
              which == Try.AFTER_DISCONNECT
                  ? StoreException.Kind.UNSURE
                  : StoreException.Kind.REFUSED,
              threads.isShutdown()
                  ? "the store is closed"
                  : name + " has too many calls to answer"));
    }
  }

  void close() {
    threads.shutdown();
    try {
      if (!threads.awaitTermination(1, SECONDS)) {
        threads.shutdownNow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    connections.close();
  }

  private <T> void run(SqlCall<T> call, Answer<T> answer, Try which, long since) {
    if (answer.isDone()) {
      return;
    }
    boolean sent = false;
    try {
      Connection connection = connections.borrow();
      if (which == Try.FIRST && !answer.take()) {
        connections.giveBack(connection, false);
        return;
      }
      sent = true;
      answer.complete(useAndGiveBack(connection, call));
    } catch (SQLException e) {
      boolean inDoubt = which == Try.AFTER_DISCONNECT;
      if (sent && !inDoubt && SqlStates.isDisconnect(e)) {
        run(call, answer, Try.AFTER_DISCONNECT, since);
      } else if (sent && dialect.isLockTimeout(e) && System.nanoTime() - since < LONGEST_WAIT) {
        later(call, answer, inDoubt ? which : Try.AFTER_LOCK, since);
      } else if (dialect.isReadOnly(e) && readOnly.replaceOwn() && which == Try.FIRST) {
        run(call, answer, Try.AFTER_READ_ONLY, since);
      } else {
        answer.fail(translate(e, inDoubt));
      }
    } catch (RuntimeException | Error e) {
      answer.fail(e);
    }
  }

  /** The pause is half as long as the call has waited so far. It holds no thread or connection. */
  private <T> void later(SqlCall<T> call, Answer<T> answer, Try which, long since) {
    long pause = Math.min(SHORTEST_PAUSE + (System.nanoTime() - since) / 2, LONGEST_PAUSE);
    CompletableFuture.delayedExecutor(pause, NANOSECONDS, Runnable::run)
        .execute(() -> enqueue(call, answer, which, since));
  }

  /** With {@code inDoubt}, an earlier try of the call may have been applied. */
  private StoreException translate(SQLException failure, boolean inDoubt) {
    String message =
        SqlStates.causes(failure)
            .filter(SQLException.class::isInstance)
            .reduce((outer, inner) -> inner)
            .flatMap(cause -> String.valueOf(cause.getMessage()).lines().findFirst())
            .orElse("");
    StoreException.Kind kind =
        inDoubt ? StoreException.Kind.UNSURE : dialect.kindOf(failure, message);
    return new StoreException(kind, name + ": " + message, failure);
  }

  private <T> T useAndGiveBack(Connection connection, SqlCall<T> call) throws SQLException {
    boolean broken = true;
    try {
      schema.requireRightDatabase(connection);
      dialect.prepare(connection);
      T result = inTransaction(connection, call);
      broken = false;
      return result;
    } catch (SQLException | RuntimeException e) {
      broken = SqlStates.isDisconnect(e) || connection.isClosed();
      throw e;
    } finally {
      connections.giveBack(connection, broken);
    }
  }

  private <T> T inTransaction(Connection connection, SqlCall<T> call) throws SQLException {
    try (var timeout = new NetworkTimeout(connection, Dialect.NETWORK_TIMEOUT)) {
      boolean autoCommit = connection.getAutoCommit();
      setAutoCommit(connection, dialect.usesAutoCommit());
      try {
        dialect.setUpOwnSession(connection);
        schema.ensure(connection);
        return call.on(connection);
      } catch (SQLException | RuntimeException e) {
        if (SqlStates.isDisconnect(e)) {
          throw e;
        }
        rollBack(connection);
        throw e;
      } finally {
        if (!connection.isClosed()) {
          setAutoCommit(connection, autoCommit);
        }
      }
    }
  }

  static void rollBack(Connection connection) throws SQLException {
    if (!connection.getAutoCommit()) {
      connection.rollback();
    }
  }

  /** MySQL's driver makes a round trip even where nothing changes. */
  private static void setAutoCommit(Connection connection, boolean on) throws SQLException {
    if (connection.getAutoCommit() != on) {
      connection.setAutoCommit(on);
    }
  }
}
