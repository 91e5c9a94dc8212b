package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Relay;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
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

  @AutoClose
  static final App app =
      new App(
          Notes.class,
          "spring.autoconfigure.exclude=",
          "spring.datasource.url=" + database.through(relay.port()).url(),
          "spring.jpa.open-in-view=false",
          "semel.store=datasource",
          "semel.transactional=true",
          "semel.sweep-interval=1h");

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

  /** The pool's own checks may add a trip to any one request, so the fewest count. */
  @Test
  void insertTakesThreeRoundTrips() {
    assertThat(IntStream.range(0, 10).map(i -> tripsOf(app.post("/notes"))).min()).hasValue(3);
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
    relay.loseReplyTo("completed");

    assertThat(request.send().status()).isEqualTo(503);
    assertThat(request.send().outcome()).isEqualTo("200 replay");
    assertThat(app.runs() - before).isOne();
    assertThat(database.count("note")).isOne();
  }

  private static int tripsOf(Http request) {
    int before = relay.roundTrips();
    assertThat(request.send().status()).isEqualTo(200);
    return relay.roundTrips() - before;
  }
}
