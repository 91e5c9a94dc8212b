package dev.semel.mysql;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Wait;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who waits for whom, by the server's own count, and what stays on a pooled connection. */
class LockingTest {
  private static final String SESSION =
      "select concat_ws(' ', connection_id(), @@wait_timeout, @@autocommit, @semel_wait_timeout,"
          + " @semel_data, release_all_locks())";

  private final Database database = MySqlServer.shared().newDatabase("create table t (n int)");
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final CountDownLatch finish = new CountDownLatch(1);

  @AfterEach
  void closeAll() throws Exception {
    finish.countDown();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"read-committed", "repeatable-read"})
  void nothingWaitsForOpenRunsOrForThePurge(String isolation) {
    Operation<String> here = transactional(node()).with("isolation", isolation);
    Semel other = node();
    Operation<String> there = transactional(other).with("isolation", isolation);
    Operation<String> leased = other.operation("test", String.class);
    here.run("expired", attempt -> "first");
    database.execute("update semel_record set expires_at = '2000-01-01'");
    long waits = rowLockWaits();
    List<CompletableFuture<Outcome<String>>> open =
        List.of(hold(here, "new"), hold(here, "expired"));
    addExpiredRows(1200);

    for (String key : List.of("new", "expired")) {
      assertThat(there.run(key, attempt -> "second")).isInstanceOf(Outcome.InProgress.class);
      assertThat(leased.run(key, attempt -> "second")).isInstanceOf(Outcome.StoreUnavailable.class);
    }
    List<Outcome<String>> others =
        Wait.forAll(200, 8, i -> (i % 2 == 0 ? there : leased).run("key " + i, attempt -> "ran"));
    until(() -> database.count("semel_record where namespace = 'old'") == 0);

    assertThat(others).containsOnly(new Outcome.Done<>("ran", false));
    assertThat(rowLockWaits()).isEqualTo(waits);
    finish.countDown();
    assertThat(open).allMatch(run -> run.join().equals(new Outcome.Done<>("held", false)));
    assertThat(there.run("expired", attempt -> "third"))
        .isEqualTo(new Outcome.Done<>("held", true));
  }

  /** Duplicates that waited on an insert would deadlock when it is rolled back. */
  @ParameterizedTest
  @ValueSource(strings = {"read-committed", "repeatable-read"})
  void duplicatesOfRunsThatRollBackNeverWait(String isolation) {
    List<Operation<String>> nodes =
        List.of(transactional(node()), transactional(node()), transactional(node()));
    long waits = rowLockWaits();

    Wait.forAll(
        600,
        9,
        i ->
            Io.get(
                () ->
                    assertThat(
                            nodes
                                .get(i % 3)
                                .with("isolation", isolation)
                                .run(
                                    "key " + i / 30,
                                    attempt -> i % 30 < 20 ? released(attempt) : "ran"))
                        .isInstanceOfAny(Outcome.Done.class, Outcome.InProgress.class)));

    assertThat(rowLockWaits()).isEqualTo(waits);
  }

  @Test
  void sameKeyInAnotherDatabaseIsUnrelated() {
    var unused = hold(transactional(node()), "key");
    Semel other = closing(Semel.builder().store(MySqlServer.shared().newDatabase().url()).build());

    assertThat(transactional(other).run("key", attempt -> "ran"))
        .isEqualTo(new Outcome.Done<>("ran", false));
  }

  @Test
  void handlerSeesWhatWasCommittedAfterTheClaim() throws SQLException {
    Outcome<String> seen =
        transactional(node())
            .with("isolation", "repeatable-read")
            .run(
                "key",
                attempt -> {
                  database.execute("insert into t values (1)");
                  return ask(attempt.connection(), "select count(*) from t");
                });

    assertThat(seen).isEqualTo(new Outcome.Done<>("1", false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void pooledConnectionIsLeftAsItWas(String driver) throws SQLException {
    HikariDataSource pool = closing(Pools.on(database.url(driver), 1));
    pool.setConnectionInitSql("set wait_timeout = 777");
    Operation<String> run =
        transactional(closing(Semel.builder().store(closing(MySqlStore.using(pool))).build()));
    var unused = hold(transactional(node()), "busy");
    String before = session(pool);
    List<Operation.Work<String, SQLException>> handlers =
        List.of(
            attempt -> "ran",
            LockingTest::released,
            attempt -> ask(attempt.connection(), "nonsense"),
            attempt -> ask(attempt.connection(), "rollback"),
            attempt -> ask(attempt.connection(), "truncate t"));

    for (Operation.Work<String, SQLException> handler : handlers) {
      for (String key : List.of("key " + handlers.indexOf(handler), "key 0", "busy")) {
        var unusedFailure = catchThrowable(() -> run.run(key, handler));
        assertThat(session(pool)).isEqualTo(before).endsWith(" 0").contains(" 777 ");
      }
    }
  }

  @Test
  void connectionKeptFromAnotherPoolServesAndGoesBackAsItWas() throws SQLException {
    HikariDataSource pool = closing(Pools.awkward(database, 1));
    try (Store store = MySqlStore.using(Pools.disguised(pool));
        Semel semel = Semel.builder().store(store).build()) {
      semel.operation("test", String.class).run("key", attempt -> "ran");
    }

    assertThat(database.count("semel_record where state = 'completed'")).isOne();
    try (Connection connection = pool.getConnection()) {
      assertThat(connection.getTransactionIsolation())
          .isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
    }
  }

  private Semel node() {
    return closing(Semel.builder().store(database.url()).set("store-timeout", "10s").build());
  }

  private static Operation<String> transactional(Semel semel) {
    return semel.operation("test", String.class).with("transactional", "true");
  }

  /** Returns once the run has begun. It goes on until the test lets it finish. */
  private CompletableFuture<Outcome<String>> hold(Operation<String> operation, String key) {
    var began = new CountDownLatch(1);
    Operation.Work<String, RuntimeException> work =
        attempt -> {
          began.countDown();
          Wait.on(finish);
          return "held";
        };
    var run =
        CompletableFuture.supplyAsync(
            () -> operation.run(key, work), task -> new Thread(task).start());
    Wait.on(began);
    return run;
  }

  private static String released(Attempt attempt) {
    attempt.release();
    return "released";
  }

  private void addExpiredRows(int count) {
    database.execute(
        "insert into semel_record (namespace, reference, state, owner, lease_ends_at, expires_at,"
            + " data) with recursive forty (n) as (select 0 union all select n + 1 from forty where"
            + " n < 39) select 'old', a.n * 40 + b.n, 'completed', 0, '2000-01-01', '2000-01-01',"
            + " '' from forty a, forty b limit "
            + count);
  }

  private long rowLockWaits() {
    return Long.parseLong(
        database.column("show global status like 'Innodb_row_lock_waits'", 2).get(0));
  }

  private static String session(HikariDataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return ask(connection, SESSION);
    }
  }

  private static String ask(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet row = statement.execute(sql) ? statement.getResultSet() : null;
      return row != null && row.next() ? row.getString(1) : "";
    }
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
