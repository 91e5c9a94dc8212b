package dev.semel.postgres;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.PgBouncer;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Store;
import dev.semel.testkit.TransactionalStoreContract;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class PostgresTransactionalContractTest {
  @Nested
  class FromUrl extends TransactionalStoreContract {
    @AutoClose
    static final Store store = PostgresStore.open(PostgresServer.shared().newDatabase().url());

    @Override
    protected Store store() {
      return store;
    }
  }

  /** Each transaction may get another server connection. */
  @Nested
  class BehindPgBouncer extends TransactionalStoreContract {
    @AutoClose
    static final PgBouncer pooler =
        new PgBouncer(PostgresServer.shared().newDatabase(), "transaction", 8);

    @AutoClose static final Store store = PostgresStore.open(pooler.database().url());

    @Override
    protected Store store() {
      return store;
    }
  }

  /** The pool has no more connections than the contract asks for. */
  @Nested
  class OnApplicationsPool extends TransactionalStoreContract {
    @AutoClose static final HikariDataSource pool = new HikariDataSource();
    @AutoClose static Store store;

    @BeforeAll
    static void open() {
      pool.setJdbcUrl(PostgresServer.shared().newDatabase().url());
      pool.setMaximumPoolSize(4);
      pool.setAutoCommit(false);
      store = PostgresStore.using(pool);
    }

    @Override
    protected Store store() {
      return store;
    }
  }
}
