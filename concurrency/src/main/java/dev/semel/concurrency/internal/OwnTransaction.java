package dev.semel.concurrency.internal;

import dev.semel.concurrency.SqlWork;
import dev.semel.internal.transaction.LentConnection;
import dev.semel.internal.transaction.Transaction;
import dev.semel.internal.transaction.Transactions;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Runs work in a transaction of its own. */
public final class OwnTransaction {
  private OwnTransaction() {}

  public static <T> T run(DataSource dataSource, SqlWork<T> work, Runnable lastCheck)
      throws SQLException {
    Transaction transaction = Transactions.JDBC.begin(dataSource);
    var lent = new LentConnection(transaction.connection());
    T result;
    try {
      result = work.run(lent.get());
    } catch (SQLException | RuntimeException | Error e) {
      transaction.rollback();
      throw e;
    } finally {
      lent.takeBack();
    }
    transaction.commit(
        () -> {
          lent.requireCommittable();
          // This throws in an aborted transaction, whose commit the driver may report as a success.
          transaction.connection().setSavepoint();
          lastCheck.run();
        });
    return result;
  }
}
