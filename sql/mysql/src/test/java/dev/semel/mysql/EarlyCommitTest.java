package dev.semel.mysql;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.rig.Database;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** DDL in an operation or a step leaves its run in doubt, for an operator to settle. */
class EarlyCommitTest {
  private final Database database =
      MySqlServer.shared().newDatabase("create table t (n int); create table scratch (n int)");

  @AutoClose
  final Semel semel = Semel.builder().store(database.url()).set("sweep-interval", "100ms").build();

  @Test
  void transactionalRunIsListedAndOutlastsItsRetention() throws SQLException {
    Operation<Integer> book = semel.operation("book", Integer.class).with("transactional", "true");

    assertThatThrownBy(() -> book.run("key", attempt -> writeAndTruncate(attempt.connection())))
        .isInstanceOf(CommitException.class)
        .hasFieldOrPropertyWithValue("kind", CommitException.Kind.UNSURE)
        .hasMessageContaining("DDL");

    assertThat(book.run("key", attempt -> 2)).isInstanceOf(Outcome.Unknown.class);
    until(() -> database.count("semel_record where listed_in is not null") == 1);
    assertThat(database.count("semel_record where expires_at > now() + interval 28 day")).isOne();
    assertThat(book.resolve("key", 1)).isTrue();
    assertThat(book.run("key", attempt -> 2)).isEqualTo(new Outcome.Done<>(1, true));
    assertThat(database.count("t")).isOne();
  }

  @Test
  void writesDoNotCommitIfTheHandlerHasDeletedTheRecord() {
    Operation<Integer> book = semel.operation("book", Integer.class).with("transactional", "true");
    Operation.Work<Integer, SQLException> work =
        attempt -> {
          try (Statement statement = attempt.connection().createStatement()) {
            statement.execute("insert into t values (1)");
            return statement.executeUpdate("delete from semel_record");
          }
        };

    assertThatThrownBy(() -> book.run("key", work))
        .isInstanceOf(CommitException.class)
        .hasFieldOrPropertyWithValue("kind", CommitException.Kind.ROLLED_BACK);

    assertThat(database.count("t")).isZero();
    assertThat(book.run("key", attempt -> 2)).isEqualTo(new Outcome.Done<>(2, false));
  }

  @Test
  void tableThatCannotRollBackKeepsTransactionsFromBeginning() {
    database.execute("create table old (n int) engine = MyISAM");
    try (Semel aware = Semel.builder().store(database.url()).build()) {
      Operation<Integer> book = aware.operation("book", Integer.class);
      var runs = new AtomicInteger();
      ResumableOperation<Integer, Integer> stepped =
          aware.resumable(
              "stepped",
              Integer.class,
              Integer.class,
              (cents, attempt) ->
                  attempt.steps().inTransaction("write", Integer.class, c -> runs.addAndGet(1)));

      assertThat(book.run("leased", attempt -> 2)).isEqualTo(new Outcome.Done<>(2, false));
      assertThatThrownBy(() -> book.with("transactional", "true"))
          .hasMessageContaining("alter table old engine = InnoDB");
      assertThatThrownBy(() -> stepped.run("key", 5))
          .hasMessageContaining("alter table old engine = InnoDB");
      assertThat(runs).hasValue(0);
    }
  }

  @Test
  void ddlAfterACaughtDeadlockCommitsNothing() {
    database.execute("create table seat (n int primary key); insert into seat values (0), (1)");
    Operation<Integer> book = semel.operation("book", Integer.class).with("transactional", "true");
    var bothHold = new CountDownLatch(2);
    IntFunction<Operation.Work<Integer, SQLException>> work =
        seat ->
            attempt -> {
              try (Statement statement = attempt.connection().createStatement()) {
                String lock = "select n from seat where n = %d for update";
                statement.execute(lock.formatted(seat));
                bothHold.countDown();
                Wait.on(bothHold);
                var deadlock = catchThrowable(() -> statement.execute(lock.formatted(1 - seat)));
                return deadlock == null
                    ? statement.executeUpdate("insert into t values (1)")
                    : writeAndTruncate(attempt.connection());
              }
            };

    List<Boolean> failed =
        Wait.forAll(2, 2, i -> catchThrowable(() -> book.run("key" + i, work.apply(i))) != null);

    assertThat(failed).containsExactlyInAnyOrder(true, false);
    assertThat(database.count("t")).isOne();
  }

  @Test
  void stepIsNotRunAgain() {
    ResumableOperation<Integer, Integer> book =
        semel.resumable(
            "book",
            Integer.class,
            Integer.class,
            (cents, attempt) ->
                attempt
                    .steps()
                    .inTransaction("write", Integer.class, EarlyCommitTest::writeAndTruncate));

    var unused = catchThrowable(() -> book.run("key", 5));

    assertThat(book.run("key", 5)).isInstanceOf(Outcome.Unknown.class);
    assertThat(database.count("t")).isOne();
  }

  @Test
  void stepsOfARunThatHasEndedAreDeleted() {
    ResumableOperation<Integer, Integer> book =
        semel.resumable(
            "book",
            Integer.class,
            Integer.class,
            (cents, attempt) ->
                attempt.steps().inTransaction("write", Integer.class, connection -> cents) / cents);
    var unused = catchThrowable(() -> book.with("max-resumes", "0").run("unfinished", 0));

    book.run("finished", 5);
    assertThat(database.count("semel_step")).isOne();

    database.execute(
        "insert into semel_step values ('semel', 'left behind', 1, 0, '', false, now());"
            + " update semel_step set check_at = '2000-01-01'");
    until(() -> database.count("semel_step where check_at < '2001-01-01'") == 0);
    assertThat(database.count("semel_step")).isOne();
  }

  private static int writeAndTruncate(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("insert into t values (1)");
      statement.execute("truncate scratch");
      return 1;
    }
  }
}
