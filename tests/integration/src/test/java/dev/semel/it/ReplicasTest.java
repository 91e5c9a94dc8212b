package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What requests get when the replica is new, slow, gone or promoted. */
class ReplicasTest extends SiteTest {
  private static final String UNAVAILABLE = "503 store-unavailable";
  private static final Duration FOREVER = Duration.ofHours(1);

  private final RedisGroup redis = closing(RedisGroup.replicated(1));
  private final RedisServer primary = redis.server(0);
  private final RedisServer replica = redis.successor();

  /** The address of whichever server is the primary. */
  private final Relay address = closing(new Relay(primary.port()));

  @Test
  void handlerStartsOnlyOnceTheReplicaHasTheClaim() {
    Site site = site("store-timeout=30s");
    site.handler = (request, response) -> response.getWriter().print(replica.records());
    redis.proxy().lag(replica, Duration.ofMillis(500));

    assertThat(twice(site, site.post()).text()).as("the record and its pointer").isEqualTo("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"slow", "frozen"})
  void whileTheReplicaIsBehindNewKeysAreUnspentAndFinishedOnesReplay(String fault) {
    Site site = site("store-timeout=1s");
    Http finished = site.post();
    Answer first = finished.send();
    List<Http> refused = Stream.generate(site::post).limit(60).toList();
    if (fault.equals("slow")) {
      redis.proxy().lag(replica, FOREVER);
    } else {
      replica.process().freeze();
    }

    Wait.forAll(
        refused.size(),
        20,
        i -> {
          assertThat(refused.get(i).send().outcome()).isEqualTo(UNAVAILABLE);
          expectReplay(first, finished.send());
          return true;
        });
    assertThat(site.runs()).isOne();

    redis.proxy().lag(replica, Duration.ZERO);
    replica.process().thaw();
    assertThat(refused).allSatisfy(key -> assertThat(key.settle().outcome()).isEqualTo("201"));
    assertThat(site.runs()).isEqualTo(61);
  }

  @Test
  void replicaThatThePrimaryHasDroppedIsGivenUp() {
    Site site = site();
    twice(site, site.post());

    replica.process().kill();
    Http request = site.post();

    assertThat(request.settle().outcome()).isEqualTo("201");
    twice(site, site.post());
    assertThat(site.runs()).isEqualTo(3);
  }

  /** The first copy has not been sent yet, or has been sent and is not loaded. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replicaInItsFirstSyncIsWaitedForOnlyAfterIt(boolean isLoading) {
    Site site = site();
    twice(site, site.post());
    primary.cli("config", "set", "repl-diskless-sync-delay", "1");
    RedisServer newcomer = closing(RedisServer.start("replicaof 127.0.0.1 " + primary.port()));
    until(() -> primary.info("connected_slaves:") == 2);
    newcomer.process().freeze();
    if (isLoading) {
      until(() -> primary.cli("info", "replication").contains("state=online,offset=0"));
      awaitLook();
    }

    twice(site, site.post());
    newcomer.process().thaw();
    RedisGroup.awaitReplicas(primary, 2);
    awaitLook();
    newcomer.process().freeze();

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void withNoReplicaNothingWaitsUntilOneJoins() {
    replica.cli("replicaof", "no", "one");
    until(() -> primary.info("connected_slaves:") == 0);
    Site site = site("store-timeout=1s");
    long waits = primary.info("cmdstat_wait:calls=");
    twice(site, site.post());
    assertThat(primary.info("cmdstat_wait:calls=")).isEqualTo(waits);

    replica.cli("replicaof", "127.0.0.1", Integer.toString(primary.port()));
    RedisGroup.awaitReplicas(primary, 1);
    awaitLook();
    replica.process().freeze();

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
  }

  @Test
  void withTheRiskAcceptedAFrozenReplicaStopsNothing() {
    Site site = siteWith("?replicas=0");
    replica.process().freeze();

    twice(site, site.post());
  }

  /** Otherwise each refusal would leave a release that waits for the replica. */
  @Test
  void withANumberAClaimIsNotEvenWrittenWhileTooFewAreThere() {
    replica.process().kill();
    until(() -> primary.info("connected_slaves:") == 0);
    Logs logs = closing(new Logs());
    Site site = siteWith("?replicas=1");
    long entries = primary.info("cmdstat_zadd:calls=");

    assertThat(site.post().send().outcome()).isEqualTo(UNAVAILABLE);
    assertThat(primary.info("cmdstat_zadd:calls=")).as("entries in the journal").isEqualTo(entries);
    assertThat(primary.records()).as("at most the pointer").isLessThan(2);
    assertThat(logs.text()).contains("has 0 of the 1 replicas");
  }

  @Test
  void completionThatWasLostIsSentAgain() {
    Site site = site("store-timeout=1s");
    Http request = site.post();
    site.handler = Handler.CREATES.after(gate);
    CompletableFuture<Answer> running = site.begin(request);
    redis.proxy().lag(replica, FOREVER);
    gate.countDown();
    Answer first = running.join();

    promoteReplica();
    expectReplay(first, request.settle());
    assertThat(site.runs()).isOne();
  }

  /** The replica has the claim, and lacks the release. */
  @Test
  void releaseThatWasLostIsSentAgain() {
    Site site = site("store-timeout=1s");
    Http request = site.post();
    site.handler =
        (in, out) -> {
          Wait.on(gate);
          IdempotencyFilter.attempt(in).orElseThrow().release();
        };
    CompletableFuture<Answer> running = site.begin(request);
    redis.proxy().lag(replica, FOREVER);
    gate.countDown();
    running.join();
    site.handler = Handler.CREATES;

    promoteReplica();
    assertThat(request.settle().outcome()).isEqualTo("201");
  }

  /** The old primary stays up and takes writes, so only its lack of replicas gives it away. */
  @Test
  void addressThatHasMovedIsFollowed() {
    Site site = site();
    twice(site, site.post());
    replica.cli("replicaof", "no", "one");
    closing(RedisServer.start("replicaof 127.0.0.1 " + replica.port()));
    address.redirect(replica.port());

    RedisTest.expectServiceBack(site);
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void fullPrimaryStillHasItsCompletionsConfirmed() {
    Logs logs = closing(new Logs());
    Site site = site();
    Http request = site.post();
    site.handler = Handler.CREATES.after(gate);
    CompletableFuture<Answer> running = site.begin(request);
    primary.cli("config", "set", "maxmemory", "1");
    gate.countDown();

    expectReplay(running.join(), request.send());
    assertThat(logs.text()).doesNotContain("failed");
  }

  @Test
  void minReplicasToWriteRefusesNewKeysAndReplays() {
    Site site = site(Container.JETTY, Site.settings("store=" + redis.url()));
    Http finished = site.post();
    Http refused = site.post();
    Answer first = finished.send();
    primary.cli("config", "set", "min-replicas-to-write", "2");

    assertThat(refused.send().outcome()).isEqualTo(UNAVAILABLE);
    expectReplay(first, finished.send());
    primary.cli("config", "set", "min-replicas-to-write", "1");
    twice(site, refused);
  }

  @Test
  void replicaThatJoinsLaterGetsTheWarningIfANumberIsGiven() {
    Logs logs = closing(new Logs());
    Site site = siteWith("?replicas=1");
    twice(site, site.post());
    assertThat(logs.text()).doesNotContain("Set replicas");

    closing(RedisServer.start("replicaof 127.0.0.1 " + primary.port()));
    until(() -> logs.text().contains("Set replicas=2"));
  }

  private Site site(String... settings) {
    return siteWith("", settings);
  }

  private Site siteWith(String options, String... settings) {
    return site(
        Container.JETTY,
        Site.settings(settings).store("redis://127.0.0.1:" + address.port() + options));
  }

  /** Waits until Semel has asked the primary twice, so that it has had one answer. */
  private void awaitLook() {
    long before = primary.info("cmdstat_info:calls=");
    var own = new AtomicLong();
    until(() -> primary.info("cmdstat_info:calls=") - before - own.incrementAndGet() >= 2);
  }

  private void promoteReplica() {
    primary.process().kill();
    replica.cli("replicaof", "no", "one");
    address.redirect(replica.port());
  }
}
