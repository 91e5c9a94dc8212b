package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** With a JDBC transaction manager, the record and the commit share a round trip. */
class CommitTripTest {
  private static final Database database =
      PostgresServer.shared().newDatabase("create table note (transaction bigint)");

  @AutoClose static final Relay relay = new Relay(database.port());

  @AutoClose static final App app = start(database.through(relay.port()).url());

  @RestController
  static class Notes {
    private final JdbcTemplate jdbc;
    private final App.Runs runs;

    Notes(DataSource pool, App.Runs runs) {
      jdbc = new JdbcTemplate(pool);
      this.runs = runs;
    }

    @Bean
    static JdbcTransactionManager transactionManager(DataSource pool) {
      return new JdbcTransactionManager(pool);
    }

    @PostMapping("/notes")
    String note() {
      jdbc.update("insert into note values (txid_current())");
      return runs.next();
    }

    @PostMapping("/late-notes")
    String noteTwice() {
      TransactionSynchronizationManager.registerSynchronization(
          new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
              jdbc.update("insert into note values (txid_current())");
            }
          });
      return note();
    }
  }

  @BeforeEach
  void reset() {
    database.execute("truncate note");
  }

  /** The claim, the insert, and the record with the commit. */
  @Test
  void insertTakesThreeRoundTrips() {
    // The pool's own checks may add a trip to any one request, so the fewest count.
    assertThat(IntStream.range(0, 5).map(i -> tripsOf(app.post("/notes").key("note-" + i))).min())
        .hasValue(3);
    assertThat(IntStream.range(0, 5).map(i -> tripsOf(app.post("/notes"))).min())
        .as("with the pointer of an anonymous UUID, which goes beside the claim")
        .hasValue(4);
    app.twice(app.post("/notes"));
    assertThat(database.count("note")).isEqualTo(11);
  }

  @Test
  void whatACallbackWritesLastIsStillInTheTransaction() {
    app.twice(app.post("/late-notes"));

    assertThat(database.column("select count(*) from note group by transaction"))
        .containsExactly("2");
  }

  @Test
  void retryAfterALostReplyToTheCommitIsReplayed() {
    Http request = app.post("/notes");
    int before = app.runs();
    relay.loseReplyTo("completed", "insert into note");

    assertThat(request.send().status()).isEqualTo(503);
    assertThat(request.send().outcome()).isEqualTo("200 replay");
    assertThat(app.runs() - before).isOne();
    assertThat(database.count("note")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void onMySqlTheConnectionGoesBackWithNoLock(String driver) {
    Database mysql =
        MySqlServer.shared()
            .newDatabase(
                "create table note (transaction bigint)",
                "create function txid_current() returns int no sql return 1");
    try (App other = start(mysql.url(driver), "spring.datasource.hikari.maximum-pool-size=1")) {
      other.twice(other.post("/notes"));

      assertThat(mysql.count("note")).isOne();
      assertThat(
              other
                  .bean(JdbcTemplate.class)
                  .queryForObject(
                      "select release_all_locks() = 0 and @@wait_timeout = @@global.wait_timeout",
                      Boolean.class))
          .isTrue();
    }
  }

  private static App start(String url, String... more) {
    return new App(
        Notes.class,
        Stream.concat(
                Stream.of(
                    "features=jpa",
                    "spring.datasource.url=" + url,
                    "spring.jpa.open-in-view=false",
                    "semel.paths=/**",
                    "semel.store=datasource",
                    "semel.transactional=true",
                    "semel.sweep-interval=1h"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private static int tripsOf(Http request) {
    int before = relay.roundTrips();
    assertThat(request.send().status()).isEqualTo(200);
    return relay.roundTrips() - before;
  }
}
