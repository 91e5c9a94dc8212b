package dev.semel.mysql;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Database;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Relay;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class MySqlStoreContractTest {
  @Nested
  class FromUrl extends StoreContract {
    @AutoClose static final Store store = MySqlStore.open(MySqlServer.shared().newDatabase().url());
    private Relay cutOff;

    @AfterEach
    void closeRelay() {
      if (cutOff != null) {
        cutOff.close();
      }
    }

    @Override
    protected Store store() {
      return store;
    }

    @Override
    protected Optional<Store> openUnreachableStore() {
      Database database = MySqlServer.shared().newDatabase();
      cutOff = new Relay(database.port());
      cutOff.cut();
      return Optional.of(MySqlStore.open(database.through(cutOff.port()).url()));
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
