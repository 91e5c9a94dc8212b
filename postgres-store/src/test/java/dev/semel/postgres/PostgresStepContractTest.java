package dev.semel.postgres;

import dev.semel.rig.PgBouncer;
import dev.semel.rig.PostgresServer;
import dev.semel.store.Store;
import dev.semel.testkit.internal.StepTransactionContract;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

class PostgresStepContractTest {
  @Nested
  class Direct extends StepTransactionContract {
    @AutoClose
    static final Store store = PostgresStore.open(PostgresServer.shared().newDatabase().url());

    @Override
    protected Store store() {
      return store;
    }
  }

  /** Each transaction may get another server connection. */
  @Nested
  class BehindPgBouncer extends StepTransactionContract {
    @AutoClose
    static final PgBouncer pooler =
        new PgBouncer(PostgresServer.shared().newDatabase(), "transaction", 4);

    @AutoClose static final Store store = PostgresStore.open(pooler.database().url());

    @Override
    protected Store store() {
      return store;
    }
  }
}
