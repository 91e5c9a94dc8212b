package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Spring's transactions on MySQL, where the server can end one by itself and locks outlast it. */
class MySqlTest {
  private static final Database database =
      SqlServer.MYSQL.newDatabase(Ledger.SCHEMA + "create table scratch (n int)");

  @AutoClose
  private static final App app =
      Teller.start(
          database.url("mysql"),
          List.of(),
          "spring.datasource.hikari.maximum-pool-size=2",
          "semel.transactional=true");

  private final Teller.Api api = app.bean(Teller.Api.class);
  private final String key = UUID.randomUUID().toString();

  @BeforeEach
  void fill() {
    database.execute(Ledger.ROWS);
  }

  @AfterEach
  void expectCleanPool() {
    expectNothingLeft(api);
  }

  static Stream<Arguments> endings() {
    return Stream.of(
        ending("success", api -> "done"),
        ending(
            "an advice's 400",
            api -> {
              throw new Teller.Answered(400);
            }),
        ending("an exception that nobody answers", api -> 1 / "".length()),
        ending(
            "an exception that is swallowed",
            api -> {
              throw new UnsupportedOperationException();
            }),
        ending(
            "a doomed service",
            api -> catchThrowable(() -> api.services.writing(() -> 1 / "".length())) == null),
        ending("a flush that fails", api -> api.accounts.save(Account.of(3, "DE01")).id));
  }

  private static Arguments ending(String name, Teller.Work work) {
    return Arguments.argumentSet(name, work);
  }

  @ParameterizedTest
  @MethodSource("endings")
  void ddlMakesTheOutcomeUnknown(Teller.Work ending) {
    api.work =
        own -> {
          own.note(own.charges.next());
          own.jdbc.execute("truncate scratch");
          return ending.run(own);
        };
    Http request = app.post("/work");

    assertThat(App.outcomes(request, request)).containsOnly("500 outcome-unknown");
    assertThat(database.count("note")).isOne();
  }

  @Test
  void ofTwoRequestsThatReadBeforeALockTheSecondIsRolledBack() {
    var bothHaveRead = new CountDownLatch(2);
    api.work =
        own -> {
          own.first();
          bothHaveRead.countDown();
          Wait.on(bothHaveRead);
          return own.services.takeOne();
        };
    List<Http> requests = List.of(app.post("/work"), app.post("/work"));

    assertThat(Wait.forAll(2, 2, i -> requests.get(i).send().outcome()))
        .containsExactlyInAnyOrder("200", "503 rolled-back");
    assertThat(requests).allMatch(request -> request.settle().status() == 200);
    assertThat(database.number("select balance from account where id = 1")).isEqualTo(98);
  }

  @Test
  void serviceWithItsOwnTransactionFailsIfItReadsWhatItCannotSee() {
    api.work =
        own -> {
          own.services.writing(() -> own.first().balance = 7);
          return own.services.apart(() -> own.note("balance " + own.first().balance));
        };

    assertThat(app.post("/work").send().status()).isEqualTo(500);
    assertThat(database.count("note")).isZero();
  }

  @Test
  void writeOfAReadOnlyServiceFailsAndIsUndone() {
    api.work = own -> own.services.reading(() -> own.note("never"));

    assertThat(app.post("/work").send().status()).isEqualTo(500);
    assertThat(database.count("note")).isZero();
  }

  @Test
  void operationInACallersTransactionKeepsItsKeyUntilThatEnds() throws Exception {
    Operation<Integer> note = note(app).with("transactional", "true");

    api.services.writing(
        () -> {
          note.run(key, attempt -> api.note("first"));
          assertThat(api.services.apart(() -> note.run(key, attempt -> api.note("second"))))
              .isInstanceOf(Outcome.InProgress.class);
          return assertThat(note.run(key, attempt -> api.note("third")))
              .isEqualTo(new Outcome.Done<>(1, true));
        });

    assertThat(database.column("select text from note")).containsExactly("first");
  }

  /** The victim's commit succeeds, and saves nothing of what its operation wrote. */
  @Test
  void leasedOperationIsNotDoneIfItsCallerCatchesADeadlock() {
    Operation<Integer> note = note(app).with("transactional", "false");
    var bothHold = new CountDownLatch(2);

    Wait.forAll(
        2,
        2,
        i ->
            api.template.execute(
                status -> {
                  note.run(key + i, attempt -> api.note("of " + i));
                  api.jdbc.update("update account set balance = 1 where id = ?", 1 + i);
                  bothHold.countDown();
                  Wait.on(bothHold);
                  return catchThrowable(
                          () ->
                              api.jdbc.update("update account set balance = 2 where id = ?", 2 - i))
                      == null;
                }));

    for (int i = 0; i < 2; i++) {
      assertThat(note.run(key + i, attempt -> 0))
          .isInstanceOf(
              database.count("note where text = 'of " + i + "'") == 1
                  ? Outcome.Done.class
                  : Outcome.Unknown.class);
    }
    assertThat(database.count("note")).isOne();
  }

  @Test
  void connectionThatHibernateGivesBackWithTheCommitIsClean() {
    try (App eager =
        Teller.start(
            database,
            List.of(),
            "spring.main.web-application-type=none",
            "spring.datasource.hikari.maximum-pool-size=2",
            "spring.jpa.properties.hibernate.connection.handling_mode=DELAYED_ACQUISITION_AND_RELEASE_AFTER_TRANSACTION")) {
      Teller.Api own = eager.bean(Teller.Api.class);
      Operation<Integer> note = note(eager).with("transactional", "true");

      assertThatThrownBy(() -> note.run(key, attempt -> own.note("undone") / "".length()))
          .isInstanceOf(ArithmeticException.class);
      assertThat(note.run(key, attempt -> own.note("done")))
          .isEqualTo(new Outcome.Done<>(1, false));

      expectNothingLeft(own);
    }
  }

  private static Operation<Integer> note(App node) {
    return node.bean(Semel.class).operation("note", Integer.class);
  }

  /** Asks both of the pool's connections. */
  private static void expectNothingLeft(Teller.Api api) {
    String query = "select release_all_locks() = 0 and @@wait_timeout = @@global.wait_timeout";
    Io.get(
        () ->
            api.services.writing(
                () -> {
                  assertThat(api.jdbc.queryForObject(query, Boolean.class)).isTrue();
                  return assertThat(
                          api.services.apart(() -> api.jdbc.queryForObject(query, Boolean.class)))
                      .isTrue();
                }));
  }
}
