package dev.semel.spring.internal.jdbc;

import dev.semel.Steps;
import dev.semel.internal.steps.DirectSteps;
import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/**
 * With no store behind it, an {@code inTransaction} step is still a transaction on the
 * application's database.
 */
record UnguardedTransactions(ApplicationContext context) implements DirectSteps.Database {
  @Override
  public @Nullable Object run(Steps.Work<Connection, ?, ?> work) throws Exception {
    DataSource source = context.getBeanProvider(DataSource.class).getIfUnique();
    if (source == null) {
      return NONE.run(work);
    }
    PlatformTransactionManager manager =
        context
            .getBeanProvider(PlatformTransactionManager.class)
            .getIfUnique(() -> new DataSourceTransactionManager(source));
    TransactionStatus transaction = manager.getTransaction(null);
    Object result;
    try (Connection connection = new TransactionAwareDataSourceProxy(source).getConnection()) {
      result = work.run(connection);
    } catch (Exception | Error e) {
      manager.rollback(transaction);
      throw e;
    }
    manager.commit(transaction);
    return result;
  }
}
