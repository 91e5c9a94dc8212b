package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/**
 * What a node of format 1 leaves beside its records, for nodes of later releases to respect. None
 * of these values may ever change.
 */
class StoredSignsTest extends SiteTest {
  /** Of the key {@code plain}, as in {@link StoredFormatTest}. */
  private static final String REFERENCE = "7a1VgHsZBu3_eif__Yv0falRnjNNbb_y88Ihi_pqz_A";

  @Test
  void releaseOnRedisRefusesItsOwnerAndAdmitsOthers() {
    RedisServer redis = closing(RedisServer.start());
    redis.cli("set", "semel:{" + REFERENCE + "}", "\1V", "ex", "120");
    redis.cli("set", "semel:{" + REFERENCE + "}:2a", "", "ex", "120");

    expectReleased(closing(RedisStore.open(redis.url())), 0x2a);
  }

  @Test
  void releaseOnPostgresDoesLikewise() {
    Database database = PostgresServer.shared().newDatabase();
    Store store = closing(PostgresStore.open(database.url()));
    assertThat(store.find(lease(0).id()).join()).isEmpty();
    database.execute(
        "insert into semel_record values ('semel', '"
            + REFERENCE
            + ":2a', 'released', 42, now(), now() + '2 min', '')");

    expectReleased(store, 0x2a);
  }

  @Test
  void advisoryLockHoldsTheKeyOfTransactionalRun() throws SQLException {
    Database database = PostgresServer.shared().newDatabase();
    Site site =
        site(
            Container.JETTY,
            Site.settings(
                "store=" + database.url(), "transactional=true", "tenant-headers=X-Tenant"));
    try (Connection otherNode = database.connect();
        Statement statement = otherNode.createStatement()) {
      statement.execute("select pg_advisory_lock(-1320305105440274707)");

      assertThat(Http.post(site.port, "/orders").key("plain").send().outcome())
          .isEqualTo("409 in-progress");
    }
    assertThat(site.runs()).isZero();
  }

  private static void expectReleased(Store store, long owner) {
    assertThatThrownBy(() -> store.claim(lease(owner), new byte[0]).join())
        .hasMessageContaining("released");
    assertThat(store.claim(lease(7), new byte[0]).join().owner()).isEqualTo(7);
  }

  private static Lease lease(long owner) {
    return new Lease(
        new RecordId("semel", REFERENCE), owner, Duration.ofMinutes(1), Duration.ofHours(1));
  }
}
