package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sixteen writers on two nodes take 2,000 units, one at a time. */
class StockTest {
  private static final VersionedTable XMIN = VersionedTable.onXmin("product", "id");
  private static final VersionedTable COLUMN = VersionedTable.onColumn("product", "id", "version");

  @AutoClose final Shop shop = new Shop();
  private final ConflictRetry retry =
      ConflictRetry.builder()
          .maxTries(1000)
          .backoff(Duration.ofMillis(2), Duration.ofMillis(50))
          .build();

  private interface Writer {
    Object takeOne(int node, DataSource pool) throws SQLException;
  }

  private long stockAfter(Writer writer) {
    Wait.forAll(2000, 16, i -> Io.get(() -> writer.takeOne(i % 2, shop.pools.get(i % 2))));
    return shop.stock();
  }

  @Test
  void withNoGuardUpdatesAreLost() {
    assertThat(stockAfter((node, pool) -> retry.inTransaction(pool, Shop::takeOne))).isPositive();
  }

  @Test
  void selectForUpdate() {
    assertThat(
            stockAfter(
                (node, pool) ->
                    retry.inTransaction(
                        pool,
                        connection ->
                            Shop.write(connection, Shop.read(connection, "for update") - 1))))
        .isZero();
  }

  @Test
  void xminWithRetry() {
    assertThat(
            stockAfter(
                (node, pool) ->
                    retry.inTransaction(
                        pool,
                        connection -> {
                          Versioned<Integer> stock =
                              XMIN.read(connection, 1, row -> row.getInt("stock")).orElseThrow();
                          return XMIN.update(
                              connection, 1, stock.version(), Map.of("stock", stock.value() - 1));
                        })))
        .isZero();
    assertThat(retry.conflicts()).isPositive().isEqualTo(retry.tries() - 2000);
  }

  @Test
  void ifMatch() {
    assertThat(
            stockAfter(
                (node, pool) ->
                    untilAdmitted(
                        412,
                        () -> {
                          try (Connection connection = pool.getConnection()) {
                            Versioned<Integer> stock =
                                COLUMN
                                    .read(connection, 1, row -> row.getInt("stock"))
                                    .orElseThrow();
                            return COLUMN.update(
                                connection,
                                1,
                                IfMatch.parse(stock.etag()),
                                Map.of("stock", stock.value() - 1));
                          }
                        })))
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres"})
  void namedLock(String store) {
    try (var nodes = new Nodes(store, shop.pools, Duration.ofSeconds(30))) {
      assertThat(
              stockAfter(
                  (node, pool) ->
                      nodes.locks.get(node).named("stock").inTransaction(pool, Shop::takeOne)))
          .isZero();
    }
  }

  @Test
  void editLock() {
    try (var nodes = new Nodes("redis", shop.pools, Duration.ofSeconds(30))) {
      assertThat(
              stockAfter(
                  (node, pool) -> {
                    EditLock lock =
                        untilAdmitted(423, () -> nodes.editLocks(node).acquire("product"));
                    int seen = retry.inTransaction(pool, connection -> Shop.read(connection, ""));
                    return nodes
                        .editLocks(1 - node)
                        .forWrite("product", lock.lockToken())
                        .inTransaction(pool, connection -> Shop.write(connection, seen - 1));
                  }))
          .isZero();
    }
  }

  private <T> T untilAdmitted(int status, Task<T, SQLException> request) throws SQLException {
    return retry.call(
        () -> {
          try {
            return request.run();
          } catch (RefusalException e) {
            assertThat(e.problem().status()).isEqualTo(status);
            throw new ConflictException(e);
          }
        });
  }
}
