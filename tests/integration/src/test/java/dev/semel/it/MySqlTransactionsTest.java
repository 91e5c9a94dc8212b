package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the client hears when MySQL ends a run's transaction by itself. */
class MySqlTransactionsTest extends SiteTest {
  private static final String UNKNOWN = "500 outcome-unknown";
  private static final Handler WRITES_AND_DDL =
      Ledger.writesAnd((request, response) -> Ledger.execute(request, "create table more (n int)"));

  private final Database database = Ledger.newDatabase(SqlServer.MYSQL);

  private Site site(String url, Handler handler) {
    Site site = site(Container.JETTY, Site.settings().store(url).transactional(true));
    site.handler = handler;
    return site;
  }

  static Stream<Arguments> endings() {
    return Stream.of(
        ending("success", Ledger.WRITES),
        ending("a refusal", (request, response) -> response.setStatus(422)),
        ending("a server error", (request, response) -> response.setStatus(503)),
        ending("a rollback", (request, response) -> Ledger.connection(request).rollback()),
        ending("async", (request, response) -> request.startAsync()),
        ending("an exception", (request, response) -> Ledger.execute(request, "nonsense")));
  }

  private static Arguments ending(String name, Handler handler) {
    return Arguments.argumentSet(name, handler);
  }

  @ParameterizedTest
  @MethodSource("endings")
  void ddlMakesTheOutcomeUnknownHoweverTheHandlerEnds(Handler ending) {
    Site site =
        site(
            database.url(),
            (request, response) -> {
              WRITES_AND_DDL.handle(request, response);
              ending.handle(request, response);
            });
    Http request = site.post();

    assertThat(outcomes(request, request)).containsExactly(UNKNOWN, UNKNOWN);
    assertThat(site.runs()).isOne();
    assertThat(database.count("entry")).as("only what came before the DDL").isOne();
  }

  @Test
  void ddlAndThenALostConnectionIsNotCalledARollback() {
    Relay relay = closing(new Relay(database.port()));
    Site site =
        site(
            database.through(relay.port()).url(),
            (request, response) -> {
              WRITES_AND_DDL.handle(request, response);
              relay.dropConnections();
              request.startAsync();
            });
    Http request = site.post();

    assertThat(request.send().outcome()).isEqualTo("503 store-unavailable");
    assertThat(request.settle().outcome()).isEqualTo(UNKNOWN);
    assertThat(site.runs()).isOne();
  }

  @Test
  void ddlAndThenAKillLeavesTheOutcomeUnknown() {
    int port = Io.freePort();
    Http request = Http.post(port, "/orders").newKey();
    try (Child node =
        Child.main(Victim.class, Integer.toString(port), database.url())
            .awaitOutput("node is up")) {
      var unused = request.start();
      node.awaitOutput("past the DDL");
    }
    Site other = site(database.url(), Ledger.WRITES);

    assertThat(request.to(other.port).settle().outcome()).isEqualTo(UNKNOWN);
    assertThat(other.runs()).isZero();
    assertThat(database.count("entry")).isOne();
  }

  @Test
  void deadlockThatTheHandlerCaughtCommitsNothingAndFreesTheKey() {
    database.execute("create table seat (n int primary key); insert into seat values (0), (1)");
    var bothHold = new CountDownLatch(2);
    Site site =
        site(
            database.url(),
            (request, response) -> {
              int seat = request.getIntHeader("X-Seat");
              Ledger.WRITES.handle(request, response);
              Ledger.execute(request, "select n from seat where n = " + seat + " for update");
              bothHold.countDown();
              Wait.on(bothHold);
              var unusedFailure =
                  catchThrowable(
                      () ->
                          Ledger.execute(
                              request,
                              "select n from seat where n = " + (1 - seat) + " for update"));
              var unusedRefusal =
                  catchThrowable(() -> Ledger.insert(Ledger.connection(request), "afterwards"));
            });
    List<Http> requests =
        List.of(site.post().header("X-Seat", "0"), site.post().header("X-Seat", "1"));

    List<String> answers = Wait.forAll(2, 2, i -> requests.get(i).send().outcome());

    assertThat(answers).containsExactlyInAnyOrder("201", "500 rolled-back");
    assertThat(database.count("entry")).isEqualTo(2);
    assertThat(requests.stream().map(request -> request.send().outcome()))
        .containsExactlyInAnyOrder("201", "201 replay");
    assertThat(database.count("entry")).isEqualTo(4);
  }

  @Test
  void lockTimeoutThatUndoesOneStatementCommitsTheRest() throws SQLException {
    assertThat(afterCaughtLockTimeout(database).outcome()).isEqualTo("201");
    assertThat(database.count("entry")).isOne();
  }

  @Test
  void lockTimeoutThatUndoesTheTransactionCommitsNothing() throws SQLException {
    Database strict =
        closing(new MySqlServer("innodb-rollback-on-timeout=on"))
            .newDatabase(Ledger.schemaOn(SqlServer.MYSQL));

    assertThat(afterCaughtLockTimeout(strict).outcome()).isEqualTo("500 rolled-back");
    assertThat(strict.count("entry")).isZero();
    assertThat(strict.count("semel_record where state <> 'completed'")).isZero();
  }

  private Answer afterCaughtLockTimeout(Database target) throws SQLException {
    target.execute("create table seat (n int primary key)");
    Handler waitsInVain =
        (request, response) -> {
          Ledger.execute(request, "set innodb_lock_wait_timeout = 0");
          assertThat(catchThrowable(() -> Ledger.execute(request, "insert into seat values (1)")))
              .hasMessageContaining("Lock wait timeout");
        };
    Site site = site(target.url(), Ledger.writesAnd(waitsInVain));
    try (Connection holder = target.connect();
        Statement statement = holder.createStatement()) {
      holder.setAutoCommit(false);
      statement.execute("insert into seat values (1)");
      return site.post().header("X-User", "ann").send();
    }
  }

  static final class Victim {
    public static void main(String[] arguments) throws InterruptedException {
      var unused =
          new Site(
              Container.JETTY,
              Site.settings("store-timeout=10s").store(arguments[1]).transactional(true).build(),
              Integer.parseInt(arguments[0]),
              (request, response) -> {
                WRITES_AND_DDL.handle(request, response);
                System.out.println("past the DDL");
                Thread.currentThread().join();
              });
      System.out.println("node is up");
      Thread.currentThread().join();
    }

    private Victim() {}
  }
}
