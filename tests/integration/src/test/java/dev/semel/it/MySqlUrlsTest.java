package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.record.Keys;
import dev.semel.mysql.MySqlStore;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Relay;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A transactional run on each driver and kind of URL, and on settings that servers have. */
class MySqlUrlsTest {
  private final Database database =
      MySqlServer.shared().newDatabase("create table entry (name text)");
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Relay relay = closing(new Relay(database.port()));
  private final HikariDataSource pool = closing(new HikariDataSource());

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mariadb://HOST/DB?",
        "mariadb:sequential://HOST/DB?",
        "mariadb:sequential://HOST/DB?transactionReplay=true&",
        "mariadb:loadbalance://HOST,HOST/DB?transactionReplay=true&",
        "mysql://HOST/DB?",
        "mysql://HOST/DB?autoReconnect=true&",
        "mysql://HOST,HOST/DB?failOverReadOnly=false&",
        "mysql:loadbalance://HOST/DB?"
      })
  void lostReplyToAnyStatementLeavesOneRowAndATrueAnswer(String url) {
    Operation<Integer> book = transactional(url);
    int statement = 0;
    for (; relay.lostReplies() == statement; statement++) {
      String key = "lost" + statement;
      String rows = "entry where name = '" + key + "'";
      relay.loseReplyAfter(statement, "semel_wait_timeout");
      Object first = answerOf(() -> book.run(key, attempt -> write(attempt, key)));
      relay.mend();

      if (first instanceof Outcome.Done) {
        assertThat(database.count(rows)).as(key).isOne();
      } else if (!(first instanceof CommitException e && e.kind() == CommitException.Kind.UNSURE)) {
        assertThat(database.count(rows)).as("%s after %s", key, first).isZero();
      }
      until(
          () -> answerOf(() -> book.run(key, attempt -> write(attempt, key))),
          Outcome.Done.class::isInstance);
      assertThat(database.count(rows)).as(key).isOne();
    }
    assertThat(statement).as("the claim, the insert and the commit at least").isGreaterThan(3);
  }

  @Test
  void loadBalancingDriverLeavesNoLockBehind() {
    Relay other = closing(new Relay(database.port()));
    Operation<Integer> book =
        transactional("mysql:loadbalance://HOST,127.0.0.1:" + other.port() + "/DB?");

    for (int i = 0; i < 20; i++) {
      String key = "key" + i;
      assertThatThrownBy(() -> book.run(key, attempt -> write(attempt, key) / "".length()))
          .isInstanceOf(ArithmeticException.class);
      assertThat(book.run(key, attempt -> write(attempt, key)))
          .isEqualTo(new Outcome.Done<>(1, false));
      assertThat(book.run(key, attempt -> write(attempt, key)))
          .isEqualTo(new Outcome.Done<>(1, true));
    }
    assertThat(database.count("entry")).isEqualTo(20);
  }

  @Test
  void openTransactionHoldsUpNoCallOnAnotherKey() {
    Operation<Integer> book = transactional("mariadb://HOST/DB?");
    Store other = closing(MySqlStore.open(database.url()));
    var lease =
        new Lease(
            Keys.ofOperation("semel", "other", "key"), 1, Duration.ofHours(1), Duration.ofHours(1));

    Outcome<Integer> outcome =
        book.run(
            "key",
            attempt -> {
              assertThat(other.renew(lease).join()).isFalse();
              assertThat(other.complete(lease, new byte[1]).join()).isTrue();
              assertThat(other.forget(lease.id(), 1).join()).isTrue();
              return 1;
            });

    assertThat(outcome).isEqualTo(new Outcome.Done<>(1, false));
  }

  @Test
  void firstHostThatIsDownIsPassedOver() {
    String url = urlOf("mysql://127.0.0.1:" + Io.freePort() + ",HOST/DB?");
    Operation<Integer> book =
        closing(Semel.builder().store(url).build()).operation("book", Integer.class);

    assertThat(book.run("leased", attempt -> 1)).isEqualTo(new Outcome.Done<>(1, false));
    assertThat(book.with("transactional", "true").run("key", attempt -> write(attempt, "key")))
        .isEqualTo(new Outcome.Done<>(1, false));
  }

  /** The pool hands the connection on as the handler has left it. */
  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void handlerMayPickItsTenantsDatabase(String driver) {
    Database tenant = MySqlServer.shared().newDatabase("create table entry (name text)");
    Operation<Integer> book = transactional(driver + "://HOST/DB?");

    for (String key : List.of("first", "second", "first")) {
      Outcome<Integer> outcome =
          book.run(
              key,
              attempt -> {
                Io.get(
                    () -> {
                      attempt.connection().setCatalog(tenant.name());
                      return true;
                    });
                return write(attempt, key);
              });
      assertThat(outcome).isInstanceOf(Outcome.Done.class);
    }
    assertThat(tenant.column("select name from entry")).containsExactly("first", "second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void safeUpdatesChangeNothing(String driver) {
    pool.setConnectionInitSql("set sql_safe_updates = 1");
    Semel semel = start(driver + "://HOST/DB?");
    Operation<Integer> leased = semel.operation("book", Integer.class);
    var stepped =
        semel.resumable(
            "stepped",
            Integer.class,
            Integer.class,
            (n, attempt) -> attempt.steps().inTransaction("write", Integer.class, connection -> n));
    Operation<Integer> brief = leased.with("transactional", "true").with("retention", "1s");

    for (boolean replayed : List.of(false, true)) {
      var done = new Outcome.Done<>(1, replayed);
      assertThat(leased.run("leased", attempt -> 1)).isEqualTo(done);
      assertThat(brief.run("key", attempt -> write(attempt, "key"))).isEqualTo(done);
      assertThat(stepped.run("key", 1)).isEqualTo(done);
    }
    database.execute("update semel_record set expires_at = utc_timestamp()");
    assertThat(brief.run("key", attempt -> 2)).isEqualTo(new Outcome.Done<>(2, false));
  }

  @Test
  void leaseHoldsWhateverTheServersOwnIdleTimeouts() throws SQLException {
    String timeouts = "idle_transaction_timeout = 600, idle_write_transaction_timeout = 700";
    pool.setConnectionInitSql("set wait_timeout = 500 /*M! , " + timeouts + " */");
    Operation<Integer> book = transactional("mariadb://HOST/DB?").with("lease", "1s");

    book.run("quick", attempt -> 1);
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement();
        ResultSet row =
            sql.executeQuery(
                "select @@wait_timeout = 500 /*M! and @@"
                    + timeouts.replace(", ", " and @@")
                    + " */")) {
      assertThat(row.next() && row.getBoolean(1)).as("the session has its own again").isTrue();
    }
    Semel other = closing(Semel.builder().store(database.url()).build());
    Operation<Integer> retry = other.operation("book", Integer.class).with("transactional", "true");
    Operation.Work<Integer, RuntimeException> fallsSilent =
        attempt -> {
          write(attempt, "silent");
          until(
              () -> retry.run("key", again -> write(again, "retry")),
              Outcome.Done.class::isInstance);
          return 1;
        };

    assertThatThrownBy(() -> book.run("key", fallsSilent)).isInstanceOf(CommitException.class);
    assertThat(database.column("select name from entry")).containsExactly("retry");
  }

  private Operation<Integer> transactional(String url) {
    return start(url).operation("book", Integer.class).with("transactional", "true");
  }

  private Semel start(String url) {
    pool.setJdbcUrl(urlOf(url));
    pool.setMaximumPoolSize(1);
    Store store = closing(MySqlStore.using(pool));
    return closing(Semel.builder().store(store).set("shutdown-wait", "0s").build());
  }

  private String urlOf(String pattern) {
    return "jdbc:"
        + pattern.replace("HOST", "127.0.0.1:" + relay.port()).replace("DB", database.name())
        + database.url().replaceFirst(".*\\?", "");
  }

  private int write(Attempt attempt, String name) {
    return Io.get(
        () -> {
          try (Statement sql = attempt.connection().createStatement()) {
            return sql.executeUpdate("insert into entry values ('" + name + "')");
          }
        });
  }

  private static Object answerOf(Supplier<Outcome<Integer>> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      return e;
    }
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
