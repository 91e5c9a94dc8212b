package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.rig.Io;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Versions and retries, where MySQL and MariaDB differ from PostgreSQL. */
class MySqlVersionsTest {
  private static final VersionedTable PRODUCTS =
      VersionedTable.onColumn("product", "id", "version");

  @AutoClose final Shop shop = new Shop(SqlServer.MYSQL);
  @AutoClose final Connection connection = shop.database.connect();
  private final ConflictRetry retry =
      ConflictRetry.builder()
          .maxTries(1000)
          .backoff(Duration.ofMillis(1), Duration.ofMillis(20))
          .build();

  @Test
  void xminSaysThatItCannot() {
    assertThatThrownBy(() -> VersionedTable.onXmin("product", "id").read(connection, 1, row -> 0))
        .isInstanceOf(SQLFeatureNotSupportedException.class)
        .hasMessageContaining("VersionedTable.onColumn");
  }

  @Test
  void racingWritersLoseNoUpdate() {
    Wait.forAll(
        300,
        8,
        i -> Io.get(() -> retry.inTransaction(shop.pools.get(i % 2), MySqlVersionsTest::takeOne)));

    assertThat(shop.stock()).isEqualTo(1700);
    assertThat(retry.conflicts()).isEqualTo(retry.tries() - 300);
  }

  @Test
  void writersThatTakeAnyVersionEachLearnTheirOwn() {
    List<String> versions =
        Wait.forAll(
            100,
            8,
            i ->
                Io.get(
                    () -> {
                      try (Connection own = shop.pools.get(0).getConnection()) {
                        return PRODUCTS.update(own, 1, IfMatch.parse("*"), Map.of("stock", 1));
                      }
                    }));

    assertThat(versions).doesNotHaveDuplicates().contains("1", "100");
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "0abc", "00", "0.0", "-0"})
  void tagThatOnlyReadsAsTheNumberDoesNotMatch(String tag) {
    assertThatThrownBy(() -> PRODUCTS.update(connection, 1, tag, Map.of("stock", 1)))
        .isInstanceOf(ConflictException.class);
    assertThat(shop.stock()).isEqualTo(2000);
  }

  @Test
  void refusalHasTheCurrentTagAndNotThatOfTheSnapshot() throws SQLException {
    connection.setAutoCommit(false);
    Versioned<Integer> read = PRODUCTS.read(connection, 1, row -> 0).orElseThrow();
    shop.database.execute("update product set version = 7");

    RefusalException refusal =
        IfMatchTest.refusal(
            () -> PRODUCTS.update(connection, 1, IfMatch.parse(read.etag()), Map.of("stock", 1)));

    assertThat(refusal.headers()).containsEntry("ETag", "\"7\"");
  }

  @Test
  void namesAndValuesStayText() throws SQLException {
    shop.database.execute(
        "create table `a``; b?` (`order` varchar(9) primary key, `Na\"me` text, v int); insert into"
            + " `a``; b?` values ('it''s', '', 3)");
    VersionedTable table =
        VersionedTable.onColumn("a`; b?", "order", "v").inSchema(shop.database.name());

    table.update(connection, "it's", IfMatch.parse("\"2\", \"3\""), Map.of("Na\"me", "\\'; --"));

    assertThat(table.read(connection, "it's", row -> row.getString(2)))
        .contains(new Versioned<>("\\'; --", "4"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void lockTimeoutIsRetriedWithEitherDriver(String driver) throws SQLException {
    connection.setAutoCommit(false);
    Shop.write(connection, 5);
    try (Connection waiter = DriverManager.getConnection(shop.database.url(driver))) {
      execute(waiter, "set innodb_lock_wait_timeout = 0");

      retry.call(
          () -> {
            if (retry.conflicts() > 0) {
              connection.commit();
            }
            return Shop.write(waiter, 6);
          });
    }

    assertThat(List.of(retry.tries(), shop.stock())).containsExactly(2L, 6L);
  }

  @Test
  void workThatCaughtItsDeadlockCommitsNothing() {
    shop.database.execute("insert into product values (2, 0, 0); create table note (n int)");
    var bothHold = new CountDownLatch(2);

    List<Boolean> committed =
        Wait.forAll(
            2,
            2,
            i ->
                catchThrowable(
                        () ->
                            retry.inTransaction(
                                shop.pools.get(0),
                                own -> {
                                  execute(
                                      own, "update product set stock = 1 where id = " + (1 + i));
                                  bothHold.countDown();
                                  Wait.on(bothHold);
                                  var unused =
                                      catchThrowable(
                                          () ->
                                              execute(
                                                  own,
                                                  "delete from product where id = " + (2 - i)));
                                  return execute(own, "insert into note values (1)");
                                }))
                    == null);

    assertThat(committed).containsExactlyInAnyOrder(true, false);
    assertThat(shop.database.count("note")).isOne();
  }

  private static String takeOne(Connection connection) throws SQLException {
    Versioned<Integer> stock =
        PRODUCTS.read(connection, 1, row -> row.getInt("stock")).orElseThrow();
    return PRODUCTS.update(connection, 1, stock.version(), Map.of("stock", stock.value() - 1));
  }

  private static boolean execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }
}
