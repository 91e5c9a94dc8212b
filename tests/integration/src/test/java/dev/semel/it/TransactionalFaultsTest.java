package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Relay;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "{0}")
@MethodSource("dev.semel.rig.SqlServer#chosen")
class TransactionalFaultsTest extends SiteTest {
  private final SqlServer server;
  private final Database database;
  private final Relay relay;

  TransactionalFaultsTest(SqlServer server) {
    this.server = server;
    database = Ledger.newDatabase(server);
    relay = closing(new Relay(database.port()));
  }

  /** MySQL's own list of transactions is a copy that goes stale while it is being read. */
  private long openTransactions() {
    return server == SqlServer.POSTGRES
        ? database.count(
            "pg_stat_activity where datname = current_database() and state = 'idle in transaction'")
        : database
            .column("show engine innodb status", 3)
            .get(0)
            .lines()
            .filter(line -> line.matches("---TRANSACTION \\d+, ACTIVE.*"))
            .count();
  }

  private String urlWithIsolation(String isolation) {
    if (server == SqlServer.POSTGRES) {
      database.execute(
          "alter database "
              + database.name()
              + " set default_transaction_isolation = '"
              + isolation
              + "'");
      return database.url();
    }
    return database.url()
        + "&sessionVariables="
        + (MySqlServer.isMariaDb() ? "tx_isolation" : "transaction_isolation")
        + "='"
        + isolation.replace(' ', '-')
        + "'";
  }

  private Site site(String url, String... settings) {
    Site site = site(Container.JETTY, Site.settings(settings).store(url).transactional(true));
    site.handler = Ledger.WRITES;
    return site;
  }

  @Test
  void connectionLostAroundTheCommitGets503AndTheRetryFindsTheTruth() {
    Site site = site(database.through(relay.port()).url());
    site.handler = Ledger.writesAnd((request, response) -> relay.dropConnections());
    Http undone = site.post();
    assertThat(undone.send().outcome()).isEqualTo("503 store-unavailable");
    site.handler = Ledger.WRITES;
    assertThat(undone.settle().outcome()).isEqualTo("201");

    Site fresh = site(database.through(relay.port()).url());
    boolean isMySql = database.server() == SqlServer.MYSQL && !MySqlServer.isMariaDb();
    relay.loseReplyTo(isMySql ? "COMMIT" : "commit", "insert into entry");
    Http done = fresh.post();

    assertThat(outcomes(done, done)).containsExactly("503 store-unavailable", "201 replay");
    assertThat(database.count("entry")).isEqualTo(2);
  }

  @Test
  void duplicateOnAnotherNodeGets409AndKeepsNoTransaction() {
    Site first = site(database.url());
    Site second = site(database.url());
    first.handler = Ledger.WRITES.after(gate);
    Http request = first.post();
    CompletableFuture<Answer> running = first.begin(request);

    assertThat(outcomes(request.to(second.port), request.to(second.port).json("{}")))
        .containsOnly("409 in-progress");
    until(() -> openTransactions() == 1);
    gate.countDown();

    assertThat(running.join().status()).isEqualTo(201);
    assertThat(Wait.forAll(200, 16, i -> request.to(second.port).send().outcome()))
        .containsOnly("201 replay");
  }

  @Test
  void nodeThatIsNotYetTransactionalDoesNotRunBesideOne() {
    Site first = site(database.url());
    Site old = site(Container.JETTY, Site.settings("store=" + database.url()));
    first.handler = Ledger.WRITES.after(gate);
    Http request = first.post();
    CompletableFuture<Answer> running = first.begin(request);

    assertThat(request.to(old.port).send().status()).isEqualTo(503);
    gate.countDown();

    expectReplay(running.join(), request.to(old.port).send());
    assertThat(old.runs()).isZero();
  }

  @Test
  void transactionOfVanishedNodeEndsAfterItsLease() {
    Site lost = site(database.through(relay.port()).url(), "lease=1s");
    Site other = site(database.url());
    lost.handler =
        Ledger.writesAnd(
            (request, response) -> {
              relay.silence();
              Wait.on(gate);
            });
    Http request = lost.post();
    CompletableFuture<Answer> stuck = lost.begin(request);

    assertThat(request.to(other.port).settle().outcome()).isEqualTo("201");
    gate.countDown();

    assertThat(stuck.join().outcome()).isEqualTo("503 store-unavailable");
    assertThat(database.count("entry")).isEqualTo(1);
  }

  @Test
  void handlerThatIsIdlePastItsLeaseIsRolledBackAndToldWhy() {
    Site site = site(database.url(), "lease=1s");
    site.handler =
        Ledger.writesAnd((request, response) -> Wait.until(() -> openTransactions() == 0));
    Http request = site.post();

    Answer late = request.send();
    // MySQL closes the connection, and may have committed at DDL before that.
    assertThat(late.outcome()).isEqualTo(server.choose("500 rolled-back", "503 store-unavailable"));
    assertThat(late.text())
        .contains(server.choose("idle for longer than 'lease'", "may or may not"));
    assertThat(database.count("entry")).isZero();

    site.handler = Ledger.WRITES;
    assertThat(outcomes(request, request)).containsExactly("201", "201 replay");
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void poolOfTwoServesFiftyCallersAndTheirDuplicates() {
    Site site = site(database.url() + "&poolSize=2");
    site.handler = Ledger.WRITES.after(gate);
    Http held = site.post();
    List<CompletableFuture<Answer>> running = List.of(site.begin(held), site.begin(site.post()));
    assertThat(held.send().outcome()).as("with no connection left").isEqualTo("409 in-progress");
    gate.countDown();

    assertThat(Wait.forAll(500, 50, i -> site.post().key("key-" + i / 5).settle().status()))
        .containsOnly(201);

    assertThat(running).allMatch(answer -> answer.join().status() == 201);
    assertThat(database.count("entry")).isEqualTo(site.runs()).isEqualTo(102);
  }

  @ParameterizedTest
  @ValueSource(strings = {"read committed", "repeatable read", "serializable"})
  void racingNodesWriteOneRowAtAnyIsolation(String isolation) {
    String url = urlWithIsolation(isolation);
    List<Site> sites = List.of(site(url), site(url));
    // A serializable insert may fail in the handler, which is a 500 that frees the key.
    List<String> ids =
        Wait.forAll(
            600,
            12,
            i ->
                until(
                        sites.get(i % 2).post().key("key-" + i / 6)::send,
                        answer -> answer.status() == 201)
                    .text());

    assertThat(Set.copyOf(ids))
        .hasSize(100)
        .isEqualTo(Set.copyOf(database.column("select id from entry")));
    if (!isolation.equals("serializable")) {
      assertThat(sites.get(0).runs() + sites.get(1).runs()).isEqualTo(100);
    }
  }
}
