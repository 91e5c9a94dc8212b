package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the client sees of a transaction, on every container. */
class TransactionalResponsesTest extends ContainerTest {
  private final Database database = PostgresServer.shared().newDatabase(Ledger.SCHEMA);
  private Site site;

  @BeforeEach
  void start() {
    site =
        site(
            container,
            Site.settings("store=" + database.url(), "transactional=true", "max-response=64KB"));
  }

  @Test
  void noByteLeavesBeforeTheCommit() {
    var written = new CountDownLatch(1);
    site.handler =
        Ledger.writesAnd(
            (request, response) -> {
              response.getWriter().print(" ".repeat(60_000));
              response.flushBuffer();
              response.getWriter().close();
              written.countDown();
              Wait.on(gate);
            });
    Http request = site.post();
    var headers =
        CompletableFuture.supplyAsync(
            () -> {
              int status = request.open().statusCode();
              return status + " with " + database.count("entry") + " row";
            },
            task -> new Thread(task).start());

    Wait.on(written);
    assertThat(request.send().outcome()).isEqualTo("409 in-progress");
    assertThat(database.count("entry")).isZero();
    assertThat(headers).isNotDone();
    gate.countDown();

    assertThat(headers.join()).isEqualTo("201 with 1 row");
    assertThat(request.send().outcome()).isEqualTo("201 replay");
    assertThat(request.json("{}").send().outcome()).isEqualTo("422 key-reused");
    assertThat(site.runs()).isEqualTo(1);
  }

  @Test
  void failuresRollBackAndFreeTheKey() {
    expectUndone(
        "500",
        (request, response) -> {
          response.flushBuffer();
          throw new IllegalStateException("after a flush");
        });
    expectUndone("502", (request, response) -> response.setStatus(502));
    expectUndone("500", (request, response) -> response.sendError(500));
    expectUndone("429", (request, response) -> response.setStatus(429));
    expectUndone(
        "400",
        (request, response) -> {
          IdempotencyFilter.attempt(request).orElseThrow().release();
          response.setStatus(400);
        });
  }

  @Test
  void refusalFromDoomedTransactionStands() {
    expectUndone(
        "422",
        (request, response) -> {
          assertThatThrownBy(() -> Ledger.execute(request, "select 1 / 0"))
              .isInstanceOf(SQLException.class);
          response.setStatus(422);
        });
    expectUndone(
        "402",
        (request, response) -> {
          Ledger.connection(request).rollback();
          response.sendError(402, "declined");
        });
  }

  @Test
  void successFromDoomedTransactionIsNeverSeen() {
    expectUndone(
        "500 rolled-back",
        (request, response) ->
            assertThatThrownBy(() -> Ledger.execute(request, "select 1 / 0"))
                .isInstanceOf(SQLException.class));
    expectUndone(
        "500 rolled-back",
        (request, response) -> {
          Ledger.connection(request).rollback();
          response.sendRedirect("/done");
        });
    expectUndone("500 rolled-back", (request, response) -> Ledger.execute(request, "rollback"));
    expectUndone(
        "500 rolled-back",
        (request, response) -> {
          Ledger.execute(request, "insert into seat values (1), (1)");
          response.getWriter().close();
        });
    expectUndone("500", (request, response) -> Ledger.connection(request).commit());
  }

  @Test
  void whatCannotBeHeldIsRolledBackWithItsCause() {
    assertThat(expectUndone("500 rolled-back", (request, response) -> request.startAsync()).text())
        .contains("async");
    assertThat(
            expectUndone(
                    "500 rolled-back",
                    (request, response) -> response.getWriter().print("x".repeat(70_000)))
                .text())
        .contains("max-response");
    assertThat(
            expectUndone(
                    "500 rolled-back",
                    (request, response) -> {
                      response.reset();
                      response.setContentType("text/event-stream");
                      while (true) {
                        response.getOutputStream().print("data: more\n\n");
                        response.flushBuffer();
                      }
                    })
                .text())
        .contains("streamed");
  }

  @Test
  void refusalWithSoundTransactionIsCommittedAndReplayed() {
    site.handler = Ledger.writesAnd((request, response) -> response.setStatus(402));

    assertThat(twice(site, site.post()).status()).isEqualTo(402);
    assertThat(database.count("entry")).isEqualTo(1);
  }

  @Test
  void forwardIsHeldToo() {
    site.view = Ledger.WRITES;
    site.handler =
        (request, response) -> {
          response.getWriter().print("draft");
          request.getRequestDispatcher("/view").forward(request, response);
        };

    assertThat(twice(site, site.post()).text()).isEqualTo("1");
  }

  /** Checks the answer, that nothing of the run is left, and that the key then runs. */
  private Answer expectUndone(String outcome, Handler ending) {
    long before = database.count("entry");
    site.handler = Ledger.writesAnd(ending);
    Http request = site.post().header("Origin", "https://shop.example");

    Answer answer = request.send();

    assertThat(answer.outcome()).isEqualTo(outcome);
    if (outcome.endsWith("rolled-back")) {
      assertThat(answer.header("Location") + answer.header("Set-Cookie")).isEmpty();
      assertThat(answer.header("Access-Control-Allow-Origin")).isEqualTo("https://shop.example");
    }
    assertThat(database.count("entry")).isEqualTo(before);
    site.handler = Ledger.WRITES;
    assertThat(twice(site, request).status()).isEqualTo(201);
    assertThat(database.count("entry")).isEqualTo(before + 1);
    return answer;
  }
}
