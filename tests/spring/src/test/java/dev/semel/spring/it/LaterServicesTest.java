package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.semel.CommitException;
import dev.semel.Semel;
import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import dev.semel.spring.ledger.Account;
import dev.semel.spring.ledger.Ledger;
import jakarta.persistence.LockModeType;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.ResponseEntity;

/**
 * What a service gets from the part of its request that came before it. Each case also runs with
 * {@code transactional} off, and with it on gives the same or fails with nothing saved.
 */
@ExtendWith(OutputCaptureExtension.class)
class LaterServicesTest {
  private static final String COUNT = "select count(*) from note";
  private static final String LOCK = "select id from account where id = 1 for update";

  @AutoClose private static final Bed mysql = new Bed(SqlServer.MYSQL);
  @AutoClose private static final Bed postgres = new Bed(SqlServer.POSTGRES);

  /** An application whose route {@code /strict} is transactional, and {@code /work} is not. */
  private static final class Bed implements AutoCloseable {
    final Database database;
    final App app;

    Bed(SqlServer server) {
      database = server.newDatabase(Ledger.SCHEMA + "create table scratch (n int)");
      database.execute("create view note_count as select count(*) n from note");
      if (server == SqlServer.MYSQL) {
        database.execute(
            "create function count_notes() returns int reads sql data return (" + COUNT + ")");
        database.execute(
            "create procedure lock_first() select id into @id from account where id = 1 for"
                + " update");
      }
      app =
          Teller.start(
              database,
              List.of(),
              "semel.routes.strict.paths=/strict",
              "semel.routes.strict.transactional=true");
    }

    /** The answers and the notes, with the mode off and then on. */
    List<String> offAndOn(Teller.Work work) {
      app.bean(Teller.Api.class).work = work;
      return Stream.of("/work", "/strict")
          .map(
              path -> {
                database.execute(Ledger.ROWS);
                Answer answer = app.post(path).send();
                Wait.until(() -> pool().getActiveConnections() == 0);
                return (answer.status() == 200 ? answer.text() : answer.status())
                    + " "
                    + database.column("select text from note order by 1");
              })
          .toList();
    }

    private HikariPoolMXBean pool() {
      return app.bean(HikariDataSource.class).getHikariPoolMXBean();
    }

    @Override
    public void close() {
      app.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        COUNT,
        "/* it's (counted */ SELECT count(*) FROM note WHERE text <> ') for update'; -- all",
        "select (select count(*) from note) from account where id = 1",
        "select count(*) from (select distinct text from note) n",
        "with n as (select text from note) select count(*) from n"
      })
  void onMySqlAReadUnderALockSeesWhatTheLastHolderWrote(String query) {
    for (String lock :
        List.of(
            "select id from account where id = 1 for update",
            "update account set version = version + 1 where id = 1")) {
      Teller.Work work =
          afterARival(
              api -> {
                api.jdbc.execute(lock);
                return api.note("after " + api.jdbc.queryForObject(query, Integer.class));
              });

      assertThat(mysql.offAndOn(work)).as(lock).containsOnly("1 [after 1, rival]");
    }
  }

  @Test
  void soDoesOneThroughJpaOnMySql() {
    Teller.Work work =
        afterARival(
            api -> {
              api.entities.find(Account.class, 2, LockModeType.PESSIMISTIC_WRITE);
              return api.note("after " + api.entities.createNativeQuery(COUNT).getSingleResult());
            });

    assertThat(mysql.offAndOn(work)).containsOnly("1 [after 1, rival]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        LOCK + "| select count(*) from (select text from note union select text from note) n",
        LOCK + "| select n from note_count",
        LOCK + "| select count_notes()",
        "call lock_first() |" + COUNT
      })
  void onMySqlAReadThatCannotGetPastTheSnapshotFails(
      String lock, String query, CapturedOutput output) {
    Teller.Work work =
        afterARival(
            api -> {
              api.jdbc.execute(lock);
              return api.note("after " + api.jdbc.queryForObject(query, Integer.class));
            });

    assertThat(mysql.offAndOn(work)).containsExactly("1 [after 1, rival]", "500 [rival]");
    assertThat(output.getAll()).contains("Set isolation=read-committed");
  }

  @Test
  void onMySqlWhatFollowsALockOrALostRaceSeesTheWinnersRows() {
    Teller.Work count = api -> api.note("after " + api.jdbc.queryForObject(COUNT, Integer.class));
    List<Teller.Work> races =
        List.of(
            afterARival(api -> api.jdbc.queryForList(LOCK)),
            afterARival(api -> api.jdbc.update("update account set balance = 0 where balance = 7")),
            afterARival(api -> catchThrowable(() -> api.note("rival"))));

    for (Teller.Work race : races) {
      assertThat(List.<Teller.Work>of(count, api -> api.services.writing(() -> count.run(api))))
          .allSatisfy(
              reader ->
                  assertThat(mysql.offAndOn(inTurn(race, reader)))
                      .containsOnly("1 [after 1, rival]"));
    }
  }

  @Test
  void onMySqlAServiceKeepsItsOwnLevel() {
    Teller.Work readsTwice =
        api -> {
          api.first();
          mysql.database.execute("insert into note values ('rival')");
          api.jdbc.execute(LOCK);
          return api.jdbc.queryForObject(COUNT, Integer.class);
        };

    assertThat(mysql.offAndOn(api -> api.services.readingCommitted(() -> readsTwice.run(api))))
        .containsOnly("1 [rival]");
    assertThat(mysql.offAndOn(api -> api.services.writing(() -> readsTwice.run(api))))
        .containsOnly("0 [rival]");
  }

  @Test
  void onMySqlADeadlockUnderAddedLocksNamesItsCure(CapturedOutput output) {
    var bothHold = new CountDownLatch(2);
    var arrivals = new AtomicInteger();
    mysql.database.execute(Ledger.ROWS);
    mysql.app.bean(Teller.Api.class).work =
        api -> {
          api.first();
          api.jdbc.update(
              "update account set balance = 0 where id = ?", arrivals.incrementAndGet());
          bothHold.countDown();
          Wait.on(bothHold);
          return api.jdbc.queryForObject("select sum(balance) from account", Integer.class);
        };

    assertThat(Wait.forAll(2, 2, i -> mysql.app.post("/strict").send().status()))
        .containsExactlyInAnyOrder(200, 500);
    assertThat(output.getAll())
        .contains("shared locks that Semel has added", "isolation=read-committed");
  }

  @ParameterizedTest
  @EnumSource
  void serviceWithItsOwnTransactionMayReadOtherTables(SqlServer server) {
    Teller.Work audit =
        api ->
            api.services.apart(() -> api.accounts.save(Account.of(3, "DE03")).id + api.first().id);
    Teller.Work throughView =
        api ->
            api.services.apart(
                () -> api.jdbc.queryForObject("select n from note_count", Integer.class));

    assertThat(bed(server).offAndOn(inTurn(api -> api.note("first"), audit)))
        .containsOnly("4 [first]");
    assertThat(bed(server).offAndOn(inTurn(api -> api.note("first"), throughView)))
        .containsExactly("1 [first]", "500 []");
  }

  @Test
  void writesThatAServiceKeepsDespiteItsExceptionAreNotLostInSilence(CapturedOutput output) {
    Teller.Work refuses =
        api -> {
          api.note("wrong pin");
          throw new Teller.Answered(402);
        };

    assertThat(postgres.offAndOn(api -> api.services.counting(() -> refuses.run(api))))
        .containsExactly("402 [wrong pin]", "500 []");
    Teller.Work thenAudits =
        api -> {
          try {
            return api.services.counting(() -> refuses.run(api));
          } finally {
            api.services.writing(() -> api.note("audit"));
          }
        };
    assertThat(postgres.offAndOn(thenAudits)).containsExactly("402 [audit, wrong pin]", "500 []");
    assertThat(output.getAll()).contains("Services.counting keeps its writes", "REQUIRES_NEW");
    assertThat(
            postgres.offAndOn(
                inTurn(
                    api -> api.services.counting(() -> api.note("paid")),
                    api -> {
                      throw new Teller.Answered(402);
                    })))
        .as("the handler's own exception undoes all, which is what the mode is for")
        .containsExactly("402 [paid]", "402 []");
  }

  @Test
  void norAreTheyInAnOperation() {
    postgres.database.execute(Ledger.ROWS);
    Teller.Api api = postgres.app.bean(Teller.Api.class);
    var operation =
        postgres.app.bean(Semel.class).operation("pin", Object.class).with("transactional", "true");

    assertThatThrownBy(
            () ->
                operation.run(
                    "key",
                    attempt ->
                        api.services.counting(
                            () -> {
                              api.note("wrong pin");
                              throw new Teller.Answered(402);
                            })))
        .isInstanceOf(CommitException.class)
        .hasMessageContaining("keeps its writes")
        .hasCauseInstanceOf(Teller.Answered.class);
    assertThat(postgres.database.count("note")).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void writeAfterACaughtFailureIsNotLostUnderTheSameAnswer(SqlServer server) {
    Teller.Work declines =
        api ->
            catchThrowable(() -> api.services.writing(() -> api.first().balance-- / "".length()));
    List<Teller.Work> records =
        List.of(
            api -> api.note("declined"),
            api -> api.accounts.save(Account.of(3, "DE03")),
            api -> api.services.writing(() -> api.first().balance = 7));
    Teller.Work answers = api -> ResponseEntity.status(402).build();

    assertThat(records)
        .allSatisfy(
            record ->
                assertThat(bed(server).offAndOn(inTurn(declines, inTurn(record, answers))).get(1))
                    .isEqualTo("500 []"));
    assertThat(
            bed(server)
                .offAndOn(
                    inTurn(declines, inTurn(api -> api.services.writing(api::first), answers))))
        .containsOnly("402 []");
  }

  @Test
  void serviceThatHasDoomedItsRequestIsNamed(CapturedOutput output) {
    Teller.Work failing = api -> api.services.writing(() -> api.note("undone") / "".length());

    assertThat(postgres.offAndOn(inTurn(api -> catchThrowable(() -> failing.run(api)), api -> 0)))
        .containsExactly("0 []", "500 []");
    assertThat(output.getAll()).contains("Services.writing has failed", "NESTED");
  }

  @Test
  void onMySqlAReadSeesWhatAnEarlierServiceCommittedByItself() {
    List<Teller.Work> writers =
        List.of(
            api -> api.services.apart(() -> api.note("apart")),
            api -> api.services.unsupported(() -> api.note("apart")));
    Teller.Work count =
        api -> api.services.reading(() -> api.jdbc.queryForObject(COUNT, Integer.class));

    for (Teller.Work writer : writers) {
      assertThat(mysql.offAndOn(inTurn(count, inTurn(writer, count)))).containsOnly("1 [apart]");
    }
  }

  @Test
  void onMySqlOtherReadsLockNothing() {
    Teller.Work work =
        api -> {
          api.services.writing(
              () -> {
                api.jdbc.execute("select id from account where id = 1 for update");
                return api.jdbc.queryForList("select * from card");
              });
          api.services.writing(() -> api.jdbc.queryForList("select * from card"));
          return mysql.database.column("select id from card for update nowait").size();
        };

    assertThat(mysql.offAndOn(work)).containsOnly("1 []");
  }

  @Test
  void onMySqlWhatFollowsACaughtDeadlockIsNotSavedTwice() {
    for (String path : List.of("/work", "/strict")) {
      mysql.database.execute(Ledger.ROWS);
      var bothHold = new CountDownLatch(2);
      var arrivals = new AtomicInteger();
      mysql.app.bean(Teller.Api.class).work =
          api ->
              api.services.writing(
                  () -> {
                    int own = arrivals.getAndIncrement() % 2;
                    String lock = "select id from account where id = %d for update";
                    api.jdbc.execute(lock.formatted(1 + own));
                    bothHold.countDown();
                    Wait.on(bothHold);
                    var deadlock = catchThrowable(() -> api.jdbc.execute(lock.formatted(2 - own)));
                    api.note(api.charges.next());
                    if (deadlock != null) {
                      api.jdbc.execute("truncate scratch");
                    }
                    return "done";
                  });
      List<Http> requests = List.of(mysql.app.post(path), mysql.app.post(path));

      Wait.forAll(2, 2, i -> requests.get(i).send());

      assertThat(requests).allMatch(request -> request.send().status() == 200);
      assertThat(mysql.database.count("note")).as(path).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void serviceOutsideTheTransactionFailsIfItCouldMissEarlierRows(
      SqlServer server, CapturedOutput output) {
    Teller.Work count = api -> api.note("after " + api.jdbc.queryForObject(COUNT, Integer.class));
    List<Teller.Work> outside =
        List.of(
            api -> api.services.unsupported(() -> count.run(api)),
            api -> api.services.unsupported(() -> api.services.writing(() -> count.run(api))),
            api -> api.services.writing(() -> api.services.unsupported(() -> count.run(api))),
            api -> api.services.writing(() -> api.services.apart(() -> count.run(api))),
            api -> api.services.apart(() -> api.services.apart(() -> count.run(api))),
            api -> api.services.apart(() -> count.run(api)));
    List<Teller.Work> writers =
        List.of(api -> api.services.writing(() -> api.note("first")), api -> api.note("first"));

    for (Teller.Work writer : writers) {
      assertThat(outside)
          .allSatisfy(
              reader ->
                  assertThat(bed(server).offAndOn(inTurn(writer, reader)))
                      .containsExactly("1 [after 1, first]", "500 []"));
    }
    Teller.Work onlyJpa = api -> api.services.unsupported(() -> api.accounts.findByIban("DE01").id);
    assertThat(bed(server).offAndOn(inTurn(writers.get(0), onlyJpa)))
        .containsExactly("1 [first]", "500 []");
    assertThat(output.getAll()).contains("A service with NOT_SUPPORTED");
  }

  @ParameterizedTest
  @EnumSource
  void serviceOutsideTheTransactionRunsIfItMissesNothing(SqlServer server) {
    Teller.Work write = api -> api.note("first");
    Teller.Work count = api -> api.jdbc.queryForObject(COUNT, Integer.class);
    List<Teller.Work> harmless =
        List.of(
            inTurn(write, api -> api.services.unsupported(() -> 0)),
            inTurn(api -> api.services.unsupported(() -> count.run(api)), inTurn(write, api -> 0)),
            api ->
                api.services.writing(
                    () -> inTurn(write, own -> own.services.apart(() -> count.run(own))).run(api)));

    assertThat(harmless)
        .allSatisfy(work -> assertThat(bed(server).offAndOn(work)).containsOnly("0 [first]"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set local role pg_monitor",
        "SET LOCAL search_path TO pg_catalog",
        "set local schema 'pg_catalog'",
        "set local time zone 'Asia/Tokyo'",
        "set local app.tenant = 'north'; set local role pg_monitor",
        "select set_config('app.tenant', 'north', true)",
        "select set_config(?, 'north', true)"
      })
  void onPostgresALocalSettingEndsWithItsService(String set) {
    String settings =
        "select concat(current_user, current_setting('search_path'), current_setting('timezone'),"
            + " current_setting('app.tenant', true))";
    Teller.Work work =
        api -> {
          String before = api.jdbc.queryForObject(settings, String.class);
          String within =
              api.services.writing(
                  () -> {
                    if (set.contains("?")) {
                      api.jdbc.queryForList(set, "app.tenant");
                    } else {
                      api.jdbc.execute(set);
                    }
                    return api.jdbc.queryForObject(settings, String.class);
                  });
          String after = api.jdbc.queryForObject(settings, String.class);
          return within.equals(before) + " " + after.equals(before);
        };

    assertThat(postgres.offAndOn(work)).containsOnly("false true []");
  }

  @Test
  void onPostgresALocalSettingWhoseNameIsWorkedOutFails(CapturedOutput output) {
    String set = "select set_config('app.' || 'tenant', 'north', true)";
    Teller.Work work = api -> api.services.writing(() -> api.jdbc.queryForList(set).size());

    assertThat(postgres.offAndOn(work)).containsExactly("1 []", "500 []");
    assertThat(output.getAll()).contains("Give the name as a string");
  }

  @Test
  void onPostgresAFailedNestedServiceWithALocalSettingIsUndoneAlone() {
    Teller.Work failing =
        api ->
            api.services.nested(
                () -> {
                  api.jdbc.execute("set local role pg_monitor");
                  return api.note("denied");
                });

    assertThat(
            postgres.offAndOn(
                inTurn(api -> catchThrowable(() -> failing.run(api)), api -> api.note("kept"))))
        .containsOnly("1 [kept]");
  }

  /** The handler reads, another request commits, and then the service runs. */
  private static Teller.Work afterARival(Teller.Work service) {
    return api -> {
      api.first();
      mysql.database.execute("insert into note values ('rival')");
      return api.services.writing(() -> service.run(api));
    };
  }

  private static Teller.Work inTurn(Teller.Work first, Teller.Work second) {
    return api -> {
      first.run(api);
      return second.run(api);
    };
  }

  private static Bed bed(SqlServer server) {
    return server == SqlServer.MYSQL ? mysql : postgres;
  }
}
