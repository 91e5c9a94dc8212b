package dev.semel.internal.transaction;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Semel's own write at the end of the application's transaction: a record, or a step's entry. It
 * goes last, since a driver may report the commit of an aborted transaction as a success.
 */
public abstract class ClosingWrite implements Transaction.LastWrite {
  private final Connection connection;
  private final LentConnection lent;
  private final Duration limit;
  private @Nullable NetworkTimeout timeout;
  private boolean commitMayBeSent;

  protected ClosingWrite(Connection connection, LentConnection lent, Duration limit) {
    this.connection = connection;
    this.lent = lent;
    this.limit = limit;
  }

  /** The last check that may refuse the commit. */
  protected void check() {}

  protected abstract void send(boolean andCommit) throws SQLException;

  @Override
  public void run() throws SQLException {
    write(false);
  }

  @Override
  public void runLast() throws SQLException {
    write(true);
  }

  @Override
  public void cleanUp() {
    if (timeout != null) {
      timeout.close();
    }
  }

  public boolean hasBegun() {
    return timeout != null;
  }

  /** Once the commit may have been sent, only the server's own word shows that it failed. */
  public boolean leavesUnsure(Exception failure) {
    return SqlStates.isDisconnect(failure) || (commitMayBeSent && !SqlStates.isRefusal(failure));
  }

  private void write(boolean andCommit) throws SQLException {
    lent.requireCommittable();
    check();
    timeout = new NetworkTimeout(connection, limit);
    commitMayBeSent = andCommit;
    send(andCommit);
    commitMayBeSent = true;
  }
}
