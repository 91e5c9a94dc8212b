package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LockFaultsTest {
  @AutoClose final Shop shop = new Shop();

  @Test
  void holdersThatHaveTheWholePoolStillGetTheirLocks() {
    try (HikariDataSource pool = shop.pool(1);
        var nodes = new Nodes("postgres", List.of(pool), Duration.ofSeconds(30))) {
      Locks locks = nodes.locks.get(0);

      Wait.forAll(
          100,
          20,
          i ->
              Io.get(
                  () ->
                      locks
                          .named("order " + i)
                          .inTransaction(
                              pool,
                              connection ->
                                  locks.named("stock").inTransaction(pool, Shop::takeOne))));

      assertThat(shop.stock()).isEqualTo(1900);
    }
  }

  @Test
  void redlockGoesOnWithOneServerDown() throws SQLException {
    try (var nodes = new Nodes("redlock", shop.pools, Duration.ofSeconds(30))) {
      nodes.servers.get(2).process().kill();

      for (int node = 0; node < 2; node++) {
        nodes.locks.get(node).named("stock").inTransaction(shop.pools.get(node), Shop::takeOne);
      }

      assertThat(shop.stock()).isEqualTo(1998);
    }
  }

  @Test
  void storeThatIsDownRefusesTheWorkOrItsCommit() {
    try (var nodes = new Nodes("redis", shop.pools, Duration.ofSeconds(30))) {
      NamedLock lock = nodes.locks.get(0).named("stock");
      Supplier<String> outcome =
          () ->
              IfMatchTest.refusal(
                      () ->
                          lock.inTransaction(
                              shop.pools.get(0),
                              connection -> {
                                nodes.servers.get(0).process().kill();
                                return Shop.takeOne(connection);
                              }))
                  .problem()
                  .code();

      assertThat(List.of(outcome.get(), outcome.get()))
          .containsExactly("lock-lost", "store-unavailable");
      assertThat(shop.stock()).isEqualTo(2000);
    }
  }

  @Test
  void lockOfDeadNodeLapses() {
    try (var nodes = new Nodes("redis", shop.pools, Duration.ofMillis(500))) {
      NamedLock lock = nodes.locks.get(0).named("stock");

      lock.call(
          () -> {
            nodes.locks.get(0).close();
            assertThat(nodes.locks.get(1).named("stock").call(() -> true)).isTrue();
            assertThat(IfMatchTest.refusal(lock::verify).problem().code()).isEqualTo("lock-lost");
            return 0;
          });
    }
  }
}
