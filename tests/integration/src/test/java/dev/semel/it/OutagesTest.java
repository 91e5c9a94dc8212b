package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import java.security.SecureRandom;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutagesTest extends RedisTest {
  private static final String UNAVAILABLE = "503 store-unavailable";

  @Test
  void applicationStartsWithoutRedisAndRecovers() {
    redis.process().kill();
    Site site = far();
    Http request = site.post();

    assertThat(request.send())
        .extracting(Answer::outcome, answer -> answer.header("Retry-After"))
        .containsExactly(UNAVAILABLE, "1");
    redis.restart();
    expectServiceBack(site);
    twice(site, request);
  }

  @Test
  void frozenRedisRefusesAndThenEveryRefusedRequestRuns() {
    Site site = far();
    List<Http> requests = Stream.generate(site::post).limit(30).toList();
    redis.process().freeze();

    assertThat(Wait.forAll(30, 15, i -> requests.get(i).send().outcome()))
        .containsOnly(UNAVAILABLE);
    redis.process().thaw();
    expectServiceBack(site);
    assertThat(requests)
        .allSatisfy(request -> assertThat(request.settle().outcome()).isEqualTo("201"));
    assertThat(site.runs()).isEqualTo(31);
  }

  @Test
  void commandsDoNotQueueWithoutBound() {
    Store store = closing(RedisStore.open(redis.url()));
    var id = new RecordId("test", "any");
    store.find(id).join();
    redis.process().freeze();

    assertThat(Stream.generate(() -> store.find(id)).limit(10_500).toList())
        .filteredOn(CompletableFuture::isCompletedExceptionally)
        .hasSize(500);
  }

  @Test
  void fullRedisRefusesNewKeysButReplaysAndCompletes() {
    Site site = far();
    Http finished = site.post();
    Http running = site.post();
    Answer first = finished.send();
    site.handler = Handler.CREATES.after(gate);
    CompletableFuture<Answer> second = site.begin(running);
    redis.cli("config", "set", "maxmemory", "1");
    gate.countDown();

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    expectReplay(first, finished.send());
    expectReplay(second.join(), running.send());
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void loadingRedisRefusesUntilItHasItsRecords() {
    Site site = far();
    Http request = site.post();
    Answer first = request.send();
    redis.cli("eval", "for i = 1, 3000 do redis.call('SET', i, i) end", "0");
    redis.cli("save");
    redis.restart();

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    expectReplay(first, request.settle());
  }

  @Test
  void primaryIsDemotedBehindTheSameAddress() {
    RedisServer successor = closing(RedisServer.start());
    Site site = near();
    site.post().send();
    redis.cli("replicaof", "127.0.0.1", Integer.toString(successor.port()));

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    relay.redirect(successor.port());
    expectServiceBack(site);
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void flushedScriptsAreLoadedAgain() {
    Site site = far();
    redis.cli("script", "flush");

    twice(site, site.post());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void connectionThatGoesDeadIsReplaced(boolean applicationsClient) {
    IdempotencyFilterBuilder guard = through(relay.port());
    if (applicationsClient) {
      guard.store(
          closing(
              RedisStore.using(closing(RedisClient.create("redis://127.0.0.1:" + relay.port())))));
    }
    Site site = site(Container.JETTY, guard);
    relay.silence();

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    expectServiceBack(site);
    assertThat(site.runs()).isOne();
    // The two that the store has now, and this question.
    until(() -> redis.info("connected_clients:") == 3);
  }

  @Test
  void rotatedPasswordIsFetchedFromTheCredentialsProvider() {
    var password = new AtomicReference<>("old");
    redis.cli("acl", "setuser", "app", "on", ">old", "~*", "+@all");
    RedisURI uri = RedisURI.create(redis.url());
    uri.setCredentialsProvider(
        RedisCredentialsProvider.from(() -> RedisCredentials.just("app", password.get())));
    Site site =
        site(
            Container.JETTY,
            Site.settings().store(closing(RedisStore.using(closing(RedisClient.create(uri))))));
    redis.cli("acl", "setuser", "app", "<old", ">new");
    redis.cli("client", "kill", "user", "app");

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    password.set("new");
    expectServiceBack(site);
    assertThat(site.runs()).isOne();
  }

  @Test
  void storeDownPassRunsUnguardedAndSaysSo() {
    Queue<String> heard = new ConcurrentLinkedQueue<>();
    Site site =
        site(
            Container.JETTY,
            through(relay.port(), "store-down=pass")
                .listener(
                    new Listener() {
                      @Override
                      public void decided(Decision decision, String route, String reference) {
                        heard.add(decision.code());
                      }

                      @Override
                      public void storeFailed(String operation, StoreException failure) {
                        heard.add(operation + " failed");
                      }
                    }));
    site.handler =
        (request, response) ->
            response
                .getWriter()
                .print(
                    request.getReader().readLine()
                        + IdempotencyFilter.attempt(request).orElseThrow().key());
    Logs logs = closing(new Logs());
    relay.cut();

    assertThat(site.post().key("k").json("1").send().text()).isEqualTo("1k");
    assertThat(heard).contains("claim failed", "unguarded");
    assertThat(logs.text()).contains("unguarded, as store-down is 'pass'");
  }

  @Test
  void fullMemoryStoreRefusesNewKeysAndRecordsWhatDoesNotFit() {
    Site site = site(Container.JETTY, Site.settings("store=memory?budget=16KB"));
    site.handler =
        (request, response) ->
            response.getOutputStream().write(new SecureRandom().generateSeed(20_000));
    Http large = site.post();

    assertThat(outcomes(large, large)).containsExactly("200", "410 response-not-stored");
    site.handler = Handler.CREATES;
    until(() -> site.post().send().outcome().equals(UNAVAILABLE));
    assertThat(large.send().outcome()).isEqualTo("410 response-not-stored");
  }
}
