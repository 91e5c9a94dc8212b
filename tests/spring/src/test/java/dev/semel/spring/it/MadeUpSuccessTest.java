package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.PostgresServer;
import dev.semel.spring.Idempotent;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Spring 6 swallows an exception that looks like a hang-up, and sends the status that is set. */
class MadeUpSuccessTest {
  @RestController
  static class Api {
    @Autowired App.Runs runs;
    @Autowired Warehouse.Stock stock;

    @Idempotent
    @PostMapping("/leased")
    void leased(HttpServletResponse response) throws IOException {
      response.setStatus(201);
      stock.note(runs.next());
      throw new IOException("Broken pipe");
    }

    @Idempotent(transactional = true)
    @PostMapping("/transactional")
    void transactional(HttpServletResponse response) throws IOException {
      leased(response);
    }
  }

  @Test
  void statusThatWasSetBeforeTheThrowIsNoAnswer() {
    Database database = PostgresServer.shared().newDatabase(Warehouse.SCHEMA);
    try (App app =
        new App(
            List.of(Warehouse.class, Api.class),
            "features=jpa",
            "spring.datasource.url=" + database.url(),
            "semel.store=datasource")) {
      assertThat(app.post("/transactional").send().status()).isEqualTo(500);
      assertThat(database.count("entry")).isZero();

      Http leased = app.post("/leased");
      assertThat(List.of(leased.send().status(), leased.send().status())).containsOnly(500);
      assertThat(app.runs()).isEqualTo(2);
    }
  }
}
