package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Semel;
import dev.semel.memory.MemoryStore;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"memory", "redis", "postgres", "mysql", "redisson", "redlock"})
class NamedLocksTest {
  private static final Duration LEASE = Duration.ofSeconds(1);
  private static Shop shop;
  private static Nodes nodes;

  @org.junit.jupiter.params.Parameter String kind;

  private final DataSource pool = shop.pools.get(0);
  private final String name = "São {Paulo} " + UUID.randomUUID();
  private final NamedLock lock = nodes.locks.get(0).named(name);
  private final NamedLock elsewhere = nodes.locks.get(1).named(name);

  @BeforeParameterizedClassInvocation
  static void start(String kind) {
    shop = Shop.forStore(kind);
    nodes = new Nodes(kind, shop.pools, LEASE);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    nodes.close();
    shop.close();
  }

  private boolean isFreeElsewhere() {
    return IfMatchTest.refusal(
            () ->
                elsewhere
                    .waiting(Duration.ofMillis(kind.equals("redlock") ? 300 : 0))
                    .call(() -> true))
        == null;
  }

  @Test
  void isReentrantAndFreedByTheOutermostCallEvenIfThatThrows() {
    assertThatThrownBy(
            () ->
                lock.call(
                    () -> {
                      assertThat(lock.call(this::isFreeElsewhere)).isFalse();
                      assertThat(isFreeElsewhere()).isFalse();
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);

    assertThat(isFreeElsewhere()).isTrue();
  }

  @Test
  void outlastsTheTransactionThatItJoins() throws SQLException {
    long before = shop.stock();

    nodes
        .locks
        .get(0)
        .named("outer")
        .inTransaction(
            pool,
            outer -> {
              lock.inTransaction(pool, Shop::takeOne);
              assertThat(shop.stock()).as("before the commit").isEqualTo(before);
              assertThat(isFreeElsewhere()).isFalse();
              return 0;
            });
    elsewhere.inTransaction(shop.pools.get(1), Shop::takeOne);

    assertThat(shop.stock()).isEqualTo(before - 2);
  }

  /** The control: a lock that is freed before the commit lets the next holder read stale stock. */
  @Test
  void releaseBeforeTheCommitLosesAnUpdate() throws SQLException {
    long before = shop.stock();
    try (Connection first = pool.getConnection();
        Connection second = pool.getConnection()) {
      first.setAutoCommit(false);
      lock.call(() -> Shop.takeOne(first));
      elsewhere.call(
          () -> {
            int stale = Shop.read(second, "");
            first.commit();
            return Shop.write(second, stale - 1);
          });
    }

    assertThat(shop.stock()).isEqualTo(before - 1);
  }

  @Test
  void isRenewedWhileAnotherWaitsInVain() {
    RefusalException refusal =
        lock.call(
            () -> {
              RefusalException waited =
                  IfMatchTest.refusal(
                      () -> elsewhere.waiting(LEASE.multipliedBy(3).dividedBy(2)).call(() -> true));
              lock.verify();
              return waited;
            });

    assertThat(refusal.problem().code()).isEqualTo("locked");
    assertThat(refusal.headers()).containsKey("Retry-After");
  }

  @Test
  void lostLockRollsBackAndIsNotRevived() {
    long before = shop.stock();

    RefusalException refusal =
        IfMatchTest.refusal(
            () ->
                lock.inTransaction(
                    pool,
                    connection -> {
                      Shop.takeOne(connection);
                      switch (kind) {
                        case "memory" -> ((MemoryStore) nodes.stores.get(0)).clear();
                        case "postgres", "mysql" ->
                            shop.database.execute(
                                "update semel_record set expires_at = '2000-01-01'");
                        default ->
                            nodes.servers.stream()
                                .limit(2)
                                .forEach(server -> server.cli("flushall"));
                      }
                      return 0;
                    }));

    assertThat(refusal.problem().code()).isEqualTo("lock-lost");
    assertThat(shop.stock()).isEqualTo(before);
    assertThat(isFreeElsewhere()).isTrue();
  }

  @Test
  void lastsUntilTheCommitOfTransactionalRun() throws SQLException {
    try (Semel semel =
        Semel.builder().store(shop.database.url()).set("transactional", "true").build()) {
      semel
          .operation("take", Integer.class)
          .run(
              name,
              attempt -> {
                lock.inTransaction(attempt, Shop::takeOne);
                assertThat(isFreeElsewhere()).isFalse();
                return 0;
              });
    }

    assertThat(isFreeElsewhere()).isTrue();
  }
}
