package dev.semel.internal.transaction;

import dev.semel.store.OpenTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@link OpenTransaction#afterEnd} has been given for one connection. */
public final class Resets {
  private static final Logger log = LoggerFactory.getLogger(Resets.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final Queue<OpenTransaction.Reset> due = new ArrayDeque<>();
  private final Connection connection;

  public Resets(Connection connection) {
    this.connection = connection;
  }

  public void add(OpenTransaction.Reset reset) {
    due.add(reset);
  }

  /** Runs each once. After a failure the session is ended, so that nobody else is given it. */
  public void run() {
    if (due.isEmpty()) {
      return;
    }
    try (var timeout = new NetworkTimeout(connection, TIMEOUT)) {
      while (!due.isEmpty()) {
        due.remove().run();
      }
    } catch (SQLException | RuntimeException e) {
      log.debug("A connection could not be reset, so it is aborted", e);
      abort();
      runTheRest();
    }
  }

  /**
   * Whether they must run just before the commit or rollback, after which the session is another.
   */
  public boolean mustPrecedeEnd() {
    return DriverUrls.changesSessionAtEnd(connection);
  }

  /** A reset may also have something to undo on this node. */
  private void runTheRest() {
    while (!due.isEmpty()) {
      try {
        due.remove().run();
      } catch (SQLException | RuntimeException e) {
        log.trace("The connection has been aborted", e);
      }
    }
  }

  private void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      log.debug("The connection is closed already", e);
    }
  }
}
