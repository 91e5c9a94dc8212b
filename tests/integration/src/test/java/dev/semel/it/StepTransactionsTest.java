package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.CommitException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.ResumableOperation;
import dev.semel.Semel;
import dev.semel.SemelBuilder;
import dev.semel.Steps;
import dev.semel.rig.Database;
import dev.semel.rig.SqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** An {@code inTransaction} step commits with its result exactly once, or not at all. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.semel.rig.SqlServer#chosen")
class StepTransactionsTest extends SiteTest {
  private final SqlServer server;
  private final Database database;
  private final AtomicInteger tries = new AtomicInteger();

  StepTransactionsTest(SqlServer server) {
    this.server = server;
    database = Ledger.newDatabase(server);
  }

  private Semel node(String... settings) {
    SemelBuilder builder =
        Semel.builder().store(database.url()).set("max-resumes", "0").set("shutdown-wait", "0s");
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    return closing(builder.build());
  }

  /** Inserts a row in a step, and on the first try goes on to do more in it. */
  private ResumableOperation<String, Integer> booking(
      Semel node, Steps.Action<Connection, Exception> first) {
    return node.resumable(
        "book",
        String.class,
        Integer.class,
        (order, attempt) ->
            attempt
                .steps()
                .inTransaction(
                    "open",
                    Integer.class,
                    connection -> {
                      int id = Ledger.insert(connection, order);
                      if (tries.incrementAndGet() == 1) {
                        first.run(connection);
                      }
                      return id;
                    }));
  }

  private void expectOneRowAfterRetry(ResumableOperation<String, Integer> booking) {
    Outcome<Integer> outcome = until(() -> booking.run("k", "a"), Outcome.Done.class::isInstance);
    assertThat(database.column("select id from entry"))
        .containsExactly("" + ((Outcome.Done<Integer>) outcome).result());
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Test
  void exceptionUndoesTheStep() {
    var booking = booking(node(), connection -> execute(connection, "select * from nowhere"));

    assertThatThrownBy(() -> booking.run("k", "a")).hasCauseInstanceOf(SQLException.class);
    expectOneRowAfterRetry(booking);
  }

  @Test
  void rollbackByTheStepIsNotTakenForSuccess() {
    var booking = booking(node(), Connection::rollback);

    assertThatThrownBy(() -> booking.run("k", "a"))
        .isInstanceOf(CommitException.class)
        .hasMessageContaining("'open'");
    expectOneRowAfterRetry(booking);
  }

  /** PostgreSQL dooms the transaction, and MySQL undoes only the statement. */
  @Test
  void failureThatTheStepCatchesNeverStoresResultWithoutRows() {
    var booking =
        booking(
            node(),
            connection -> assertThatThrownBy(() -> execute(connection, "select * from nowhere")));

    Throwable thrown = catchThrowable(() -> booking.run("k", "a"));
    assertThat(thrown instanceof CommitException).isEqualTo(server == SqlServer.POSTGRES);
    expectOneRowAfterRetry(booking);
  }

  @Test
  void lostConnectionIsNoAnswer() {
    var booking = booking(node(), connection -> connection.abort(Runnable::run));

    assertThat(booking.run("k", "a")).isInstanceOf(Outcome.StoreUnavailable.class);
    expectOneRowAfterRetry(booking);
  }

  @Test
  void renewalsDoNotFailSerializableStep() {
    String leaseEnd = "select max(lease_ends_at) from semel_record";
    var booking =
        booking(
                node("lease=3s"),
                connection -> {
                  List<String> before = database.column(leaseEnd);
                  until(
                      () -> {
                        execute(connection, "select 1");
                        return !database.column(leaseEnd).equals(before);
                      });
                })
            .with("isolation", "serializable");

    assertThat(booking.run("k", "a")).isEqualTo(new Outcome.Done<>(1, false));
  }

  @Test
  void ownerThatHasLostItsRunCommitsNothing() {
    var successor = booking(node(), connection -> {});
    var overrunning =
        booking(
            node("lease=1s", "max-run=1ms"),
            connection ->
                until(
                    () -> {
                      execute(connection, "select 1");
                      return CompletableFuture.supplyAsync(() -> successor.run("k", "a")).join()
                          instanceof Outcome.Done;
                    }));

    assertThat(overrunning.run("k", "a")).isInstanceOf(Outcome.InProgress.class);
    expectOneRowAfterRetry(successor);
  }

  @Test
  void resumableOperationIsRefusedInsideTransaction() {
    Semel node = node();
    var inner = node.resumable("inner", String.class, String.class, (order, attempt) -> order);
    var booking = booking(node, connection -> inner.run("k", "a"));
    Operation<Object> transactional =
        node.operation("outer", Object.class).with("transactional", "true");

    assertThatThrownBy(() -> booking.run("k", "a"))
        .hasMessageContaining("cannot be part of its caller's transaction");
    assertThatThrownBy(() -> transactional.run("k", attempt -> inner.run("k", "a")))
        .hasMessageContaining("cannot be part of its caller's transaction");
    assertThatThrownBy(
            () ->
                transactional.run(
                    "k",
                    attempt -> {
                      attempt.declareUnknown();
                      return "";
                    }))
        .hasMessageContaining("cannot be declared unknown");
  }
}
