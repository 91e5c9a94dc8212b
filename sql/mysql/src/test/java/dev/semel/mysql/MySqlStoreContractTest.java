package dev.semel.mysql;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class MySqlStoreContractTest {
  @Nested
  class FromUrl extends StoreContract {
    @AutoClose static final Store store = MySqlStore.open(MySqlServer.shared().newDatabase().url());

    @Override
    protected Store store() {
      return store;
    }
  }

  /** The application's pool is exhausted throughout. */
  @Nested
  class BesideAwkwardPool extends StoreContract {
    @AutoClose
    static final HikariDataSource pool = Pools.awkward(MySqlServer.shared().newDatabase(), 2);

    @AutoClose static Connection first;
    @AutoClose static Connection second;
    @AutoClose static Store store;

    @BeforeAll
    static void open() throws SQLException {
      first = pool.getConnection();
      second = pool.getConnection();
      store = MySqlStore.using(pool);
    }

    @Override
    protected Store store() {
      return store;
    }
  }
}
