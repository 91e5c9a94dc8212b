package dev.semel.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.rig.Database;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.store.Lease;
import dev.semel.store.OpenTransaction;
import dev.semel.store.Store;
import dev.semel.store.TransactionalStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactional claims in transactions that see one snapshot. */
class IsolationTest {
  private final Database database = PostgresServer.shared().newDatabase("create table t (n int)");
  @AutoClose final Store store = PostgresStore.open(database.url());

  @Test
  void distinctKeysDoNotConflictOnSerializableDatabase() {
    database.execute(
        "alter database " + database.name() + " set default_transaction_isolation = serializable");
    var runs = new AtomicInteger();
    try (Semel semel = Semel.builder().store(store).set("transactional", "true").build()) {
      Operation<Integer> book = semel.operation("book", Integer.class);

      for (boolean replayed : new boolean[] {false, true}) {
        Wait.forAll(
            200,
            8,
            i ->
                assertThat(
                        book.run(
                            "key-" + i,
                            attempt -> {
                              runs.incrementAndGet();
                              return i;
                            }))
                    .isEqualTo(new Outcome.Done<>(i, replayed)));
      }
    }
    assertThat(runs).hasValue(200);
  }

  @Test
  void batchesOfNewFinishedAndExpiredKeysDoNotConflict() throws SQLException {
    commitRuns("finished-a", "finished-b", "expired-a", "expired-b");
    try (Connection a = begin("serializable");
        Connection b = begin("serializable")) {
      expire("expired-a");
      expire("expired-b");
      assertThat(claim(a, "finished-a")).isInstanceOf(TransactionalStore.Found.class);
      assertThat(claim(b, "finished-b")).isInstanceOf(TransactionalStore.Found.class);
      for (String key : new String[] {"new-", "expired-"}) {
        run(a, key + "a");
        run(b, key + "b");
      }
      assertThat(claim(a, "new-a")).isInstanceOf(TransactionalStore.Found.class);
      assertThat(claim(b, "new-b")).isInstanceOf(TransactionalStore.Found.class);
      a.commit();
      b.commit();
    }

    assertThat(database.count("semel_record where expires_at > now()")).isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"repeatable read", "serializable"})
  void runThatCommittedAfterTheSnapshotIsNotRepeatedAndTheCallerCanStillCommit(String isolation)
      throws SQLException {
    try (Connection caller = begin(isolation);
        Statement own = caller.createStatement()) {
      own.execute("insert into t values (1)");
      commitRuns("key");

      assertThat(claim(caller, "key")).isInstanceOf(TransactionalStore.Busy.class);
      caller.commit();
      assertThat(claim(caller, "key")).isInstanceOf(TransactionalStore.Found.class);
    }
    assertThat(database.count("t")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"read committed", "repeatable read", "serializable"})
  void replaysDoNotExcludeEachOtherButRunsDo(String isolation) throws SQLException {
    commitRuns("finished");
    try (Connection a = begin(isolation);
        Connection b = begin(isolation)) {
      assertThat(claim(a, "finished")).isInstanceOf(TransactionalStore.Found.class);
      assertThat(claim(b, "finished")).isInstanceOf(TransactionalStore.Found.class);
      assertThat(claim(a, "new")).isInstanceOf(TransactionalStore.Won.class);
      assertThat(claim(b, "new")).isInstanceOf(TransactionalStore.Busy.class);
      a.commit();
    }

    assertThat(database.count("semel_record")).as("a claim leaves no row").isOne();
  }

  private Connection begin(String isolation) throws SQLException {
    store.find(Keys.ofOperation("semel", "any", "any")).join();
    Connection connection = database.connect();
    try (Statement statement = connection.createStatement()) {
      statement.execute("set default_transaction_isolation = '" + isolation + "'");
    }
    connection.setAutoCommit(false);
    return connection;
  }

  private TransactionalStore.Claimed claim(Connection connection, String key) throws SQLException {
    var transaction =
        new OpenTransaction() {
          @Override
          public Connection connection() {
            return connection;
          }

          @Override
          public void afterEnd(Reset reset) {
            // These runs take no locks of Semel's, and on PostgreSQL the session needs no reset.
          }
        };
    return store
        .transactional()
        .orElseThrow()
        .claim(
            transaction,
            lease(key),
            new TransactionalStore.Doubt(Duration.ZERO, () -> new byte[0]));
  }

  private void run(Connection connection, String key) throws SQLException {
    ((TransactionalStore.Won) claim(connection, key)).completion().write(new byte[] {1}, false);
  }

  private void commitRuns(String... keys) throws SQLException {
    try (Connection connection = begin("read committed")) {
      for (String key : keys) {
        run(connection, key);
      }
      connection.commit();
    }
  }

  private void expire(String key) {
    database.execute(
        "update semel_record set expires_at = now() where reference = '"
            + lease(key).id().reference()
            + "'");
  }

  private static Lease lease(String key) {
    return new Lease(
        Keys.ofOperation("semel", "book", key),
        ThreadLocalRandom.current().nextLong(),
        Duration.ofMinutes(1),
        Duration.ofHours(1));
  }
}
