package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;

class PostgresStoreContractTest {
  @Nested
  class FromUrl extends StoreContract {
    @AutoClose
    static final Store store = PostgresStore.open(PostgresServer.shared().newDatabase().url());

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
      Database database = PostgresServer.shared().newDatabase();
      cutOff = new Relay(database.port());
      cutOff.cut();
      return Optional.of(PostgresStore.open(database.through(cutOff.port()).url()));
    }
  }

  /** The application's pool is exhausted throughout, and its defaults are the least convenient. */
  @Nested
  class BesideExhaustedPool extends StoreContract {
    @AutoClose static final HikariDataSource pool = new HikariDataSource();
    @AutoClose static Connection first;
    @AutoClose static Connection second;
    @AutoClose static Store store;

    @BeforeAll
    static void open() throws SQLException {
      pool.setJdbcUrl(PostgresServer.shared().newDatabase().url());
      pool.setMaximumPoolSize(2);
      pool.setAutoCommit(false);
      pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
      first = pool.getConnection();
      second = pool.getConnection();
      store = PostgresStore.using(pool);
    }

    @Override
    protected Store store() {
      return store;
    }
  }

  /** A pool that is not HikariCP, and has one connection to spare. */
  @Nested
  class OnAnotherPool extends StoreContract {
    static final Database database = PostgresServer.shared().newDatabase();
    static final AtomicInteger borrowed = new AtomicInteger();

    @AutoClose
    static final Store store =
        PostgresStore.using(
            (DataSource)
                Proxy.newProxyInstance(
                    OnAnotherPool.class.getClassLoader(),
                    new Class<?>[] {DataSource.class},
                    (proxy, method, arguments) -> {
                      if (method.getName().equals("isWrapperFor")) {
                        return false;
                      }
                      assertThat(borrowed.incrementAndGet()).isEqualTo(1);
                      return database.connect();
                    }));

    @Override
    protected Store store() {
      return store;
    }
  }
}
