package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two upstreams are restarted in turn under load. Run by {@code scripts/stress gateway}. */
class RollingRestartCheck {
  private static final int RESTARTS = 6;

  private final Map<String, String> outcomes = new ConcurrentHashMap<>();
  private final AtomicBoolean over = new AtomicBoolean();

  @Test
  void everyPaymentIsMadeOnceAndNoneIsInDoubt(@TempDir Path folder) {
    Path ledger = folder.resolve("ledger");
    Django[] shops = {new Django(Io.freePort(), ledger), new Django(Io.freePort(), ledger)};
    try (var redis = RedisServer.start();
        var gateway =
            Gateway.with(
                "--port=0",
                "--upstream=" + url(shops[0]) + "," + url(shops[1]),
                "--health-path=/health",
                "--store=" + redis.url(),
                "--store-timeout=30s")) {
      var clients = CompletableFuture.runAsync(() -> Wait.forAll(8, 8, client -> pay(gateway)));
      for (int restart = 0; restart < RESTARTS; restart++) {
        Django old = shops[restart % 2];
        awaitPayments(200);
        old.drain();
        awaitLastWord(gateway, old, "unhealthy");
        awaitPayments(50);
        old.close();
        shops[restart % 2] = new Django(old.port, ledger);
        awaitLastWord(gateway, old, "healthy again");
      }
      over.set(true);
      clients.join();

      assertThat(outcomes.values()).containsOnly("201");
      assertThat(shops[0].payments().stream().sorted())
          .containsExactlyElementsOf(outcomes.keySet().stream().sorted().toList());
      assertThat(Http.get(gateway.managementPort, "/actuator/semel/summary").send().text())
          .contains("\"unsettled\":0");
      System.out.printf(
          "gateway: %d payments across %d restarts, none refused or in doubt%n",
          outcomes.size(), RESTARTS);
    } finally {
      over.set(true);
      List.of(shops).forEach(Django::close);
    }
  }

  /** Never retries, so that each failure shows. */
  private boolean pay(Gateway gateway) {
    while (!over.get()) {
      String key = newKey();
      outcomes.put(key, gateway.post(key).at("/pay?pause=0.01").send().outcome());
    }
    return true;
  }

  private void awaitPayments(int more) {
    int before = outcomes.size();
    until(() -> outcomes.size() >= before + more);
  }

  private static void awaitLastWord(Gateway gateway, Django shop, String word) {
    String start = "The upstream " + url(shop) + " is ";
    until(
        gateway.process::output,
        log -> log.contains(start) && log.startsWith(start + word, log.lastIndexOf(start)));
  }

  private static String url(Django shop) {
    return "http://127.0.0.1:" + shop.port;
  }
}
