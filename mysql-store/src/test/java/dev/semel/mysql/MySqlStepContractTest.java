package dev.semel.mysql;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;
import dev.semel.testkit.internal.StepTransactionContract;
import org.junit.jupiter.api.AutoClose;

/**
 * On MariaDB this pool checks snapshots, which a renewal would fail unless the store prevents it.
 */
class MySqlStepContractTest extends StepTransactionContract {
  @AutoClose
  static final HikariDataSource pool = Pools.awkward(MySqlServer.shared().newDatabase(), 8);

  @AutoClose static final Store store = MySqlStore.using(pool);

  @Override
  protected Store store() {
    return store;
  }
}
