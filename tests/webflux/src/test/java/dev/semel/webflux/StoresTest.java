package dev.semel.webflux;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.store.StoredRecord;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many requests at once, so that a lock which would park an event loop is contended. */
@ExtendWith(LoopWatch.class)
class StoresTest {
  private static final int KEYS = 150;

  @Test
  void crowdOnMemory() {
    assertEachKeyRunsOnce(Shop.shared());
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "postgres"})
  void crowdAndShutdown(String kind) {
    try (RedisServer redis = kind.equals("redis") ? RedisServer.start() : null) {
      String store = redis != null ? redis.url() : PostgresServer.shared().newDatabase().url();
      var app =
          new App(
              List.of(Orders.class),
              "semel.store=" + store,
              "semel.store-timeout=20s",
              "semel.paths=/api/**",
              "semel.wait=60s");
      assertEachKeyRunsOnce(app);
      assertRunIsRecordedAtShutdown(app, store);
    }
  }

  private static void assertEachKeyRunsOnce(App app) {
    String prefix = UUID.randomUUID().toString();
    int before = app.runs();

    List<String> answers =
        Wait.forAll(
            KEYS * 3, 24, i -> app.post("/api/patient/open").key(prefix + i / 3).send().text());

    assertThat(Set.copyOf(answers)).hasSize(KEYS).allMatch(text -> text.endsWith("is done"));
    assertThat(app.runs()).isEqualTo(before + KEYS);
  }

  /** The server does not wait for a request whose client has gone, so Semel must. */
  private static void assertRunIsRecordedAtShutdown(App app, String store) {
    App.Runs runs = app.bean(App.Runs.class);
    String reference = app.bean(Records.class).reference(Caller.anonymous(), "last");
    int port = app.port();
    app.hangUpOn("/api/slow/last", "last");

    CompletableFuture<Void> closing =
        CompletableFuture.runAsync(app::close, task -> new Thread(task).start());
    Wait.until(() -> !Io.listens(port));
    runs.open("last");
    closing.join();

    var config = new Config();
    config.set("store", store);
    try (var engine = new Engine(config, null, null)) {
      assertThat(engine.operator().find(reference).orElseThrow().state())
          .isEqualTo(StoredRecord.State.COMPLETED);
    }
  }
}
