package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Semel;
import dev.semel.store.Store;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OtherDatabaseTest {
  @ParameterizedTest
  @ValueSource(strings = {"jdbc:h2:mem:shop", "jdbc:h2:mem:shop;MODE=PostgreSQL"})
  void stopsStartUpAndIsNamed(String url) {
    var plain = new JdbcDataSource();
    plain.setUrl(url);
    expectStops(plain);
    try (var pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      expectStops(pool);
    }
  }

  private static void expectStops(DataSource dataSource) {
    try (Store store = PostgresStore.using(dataSource)) {
      assertThatThrownBy(() -> Semel.builder().store(store).build())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("H2 2.", "needs PostgreSQL", "'memory'");
    }
  }
}
