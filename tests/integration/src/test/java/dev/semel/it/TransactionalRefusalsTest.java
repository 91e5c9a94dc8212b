package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.SqlServer;
import dev.semel.rig.Wait;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class TransactionalRefusalsTest extends SiteTest {
  @Test
  void serializationFailureAsksForRetry() {
    Database database = Ledger.newDatabase(SqlServer.POSTGRES);
    database.execute(
        "alter database " + database.name() + " set default_transaction_isolation = serializable");
    Site site = site(Container.JETTY, Site.settings().store(database.url()).transactional(true));
    var bothWrote = new CountDownLatch(2);
    var first = new AtomicBoolean(true);
    site.handler =
        Ledger.writesAnd(
            (request, response) -> {
              Ledger.execute(request, "select count(*) from entry");
              bothWrote.countDown();
              Wait.on(first.getAndSet(false) ? bothWrote : gate);
            });
    Http loser = site.post();
    CompletableFuture<Answer> winning = site.post().start();
    until(() -> !first.get());
    CompletableFuture<Answer> losing = loser.start();
    assertThat(winning.join().status()).isEqualTo(201);
    gate.countDown();

    assertThat(losing.join().outcome()).isEqualTo("503 rolled-back");
    assertThat(loser.send().outcome()).isEqualTo("201");
    assertThat(database.count("entry")).isEqualTo(2);
  }

  @Test
  void otherStoresRefuseToStart() {
    assertThatThrownBy(
            () -> Site.settings("routes.pay.paths=/pay", "routes.pay.transactional=TRUE").build())
        .hasMessageContaining("needs the PostgreSQL store");
  }
}
