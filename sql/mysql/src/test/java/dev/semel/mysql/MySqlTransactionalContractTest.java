package dev.semel.mysql;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;
import dev.semel.testkit.TransactionalStoreContract;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

class MySqlTransactionalContractTest {
  @Nested
  class FromUrl extends TransactionalStoreContract {
    @AutoClose static final Store store = MySqlStore.open(MySqlServer.shared().newDatabase().url());

    @Override
    protected Store store() {
      return store;
    }
  }

  /**
   * The pool has no more connections than the contract asks for. On MariaDB it checks snapshots,
   * which a renewal would fail unless the store prevents it.
   */
  @Nested
  class OnAwkwardPool extends TransactionalStoreContract {
    @AutoClose
    static final HikariDataSource pool = Pools.awkward(MySqlServer.shared().newDatabase(), 4);

    @AutoClose static final Store store = MySqlStore.using(pool);

    @Override
    protected Store store() {
      return store;
    }
  }
}
