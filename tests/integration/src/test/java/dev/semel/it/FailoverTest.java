package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.redis.RedisStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Redis replicates after it answers, so a failover loses records unless Semel waits. These count
 * the keys that run twice, at 20 new keys a second.
 */
class FailoverTest extends SiteTest {
  private static final Pattern WINDOW = Pattern.compile("failed over .* s from (\\S+Z) to (\\S+Z)");

  private final Logs logs = closing(new Logs());

  enum Fault {
    /** Routine maintenance. Under Sentinel the old primary takes writes for ten seconds more. */
    PLANNED,
    /** The primary dies while its successor is a second behind. */
    KILLED,
    /** Clients reach the primary, and its replicas and Sentinels do not. */
    CUT_OFF;

    void strike(RedisGroup redis, SteadyLoad load) {
      load.awaitMore(20);
      switch (this) {
        case PLANNED -> redis.failOver();
        case KILLED -> {
          redis.proxy().lag(redis.successor(), Duration.ofSeconds(1));
          load.awaitMore(40);
          redis.server(0).process().kill();
        }
        case CUT_OFF -> redis.proxy().cutOff();
      }
      redis.awaitPromotion();
    }
  }

  @Test
  void withTheRiskAcceptedOnlyKeysInTheWindowOfTheWarningRunTwice() {
    RedisGroup redis = closing(RedisGroup.withSentinels());
    SteadyLoad load = closing(new SteadyLoad(site(redis.url("replicas=0"))));

    Fault.PLANNED.strike(redis, load);
    // Only Semel writes, so this shows that it has followed.
    long keys = Long.parseLong(redis.successor().cli("dbsize"));
    until(() -> Long.parseLong(redis.successor().cli("dbsize")) > keys + 10);
    String oldRole = redis.server(0).cli("role");
    Map<String, Instant> twice = load.retryAll("Sentinel, replicas=0");

    assertThat(oldRole).as("Semel has left before the demotion").startsWith("master");
    Matcher window = WINDOW.matcher(logs.text());
    assertThat(window.find()).as("the warning").isTrue();
    assertThat(twice.values())
        .isNotEmpty()
        .allSatisfy(
            firstRun ->
                assertThat(firstRun)
                    .isBetween(Instant.parse(window.group(1)), Instant.parse(window.group(2))));
  }

  /** Of two replicas, the one that lags is the one that Sentinel promotes. */
  @ParameterizedTest
  @CsvSource({
    "PLANNED,1,false",
    "PLANNED,1,true",
    "KILLED,1,false",
    "KILLED,2,false",
    "CUT_OFF,1,false"
  })
  void underSentinelNoKeyRunsTwice(Fault fault, int replicas, boolean applicationsClient) {
    RedisGroup redis = closing(RedisGroup.withSentinels(replicas));
    Site site =
        applicationsClient
            ? site(
                Container.JETTY,
                Site.settings()
                    .store(closing(RedisStore.using(closing(RedisClient.create(redis.url()))))))
            : site(redis.url());
    SteadyLoad load = closing(new SteadyLoad(site));

    fault.strike(redis, load);
    until(() -> logs.text().contains("failed over"));

    assertThat(load.retryAll("Sentinel, " + replicas + " replicas, " + fault)).isEmpty();
    assertThat(logs.text()).doesNotContain("without some of its records");
  }

  /** To the primary the two look alike: its replica has gone. */
  @Test
  void sentinelsTellADeadReplicaFromAPrimaryThatIsCutOff() {
    RedisGroup redis = closing(RedisGroup.withSentinels());
    for (int i = 0; i < 3; i++) {
      redis.sentinel(i).cli("sentinel", "set", "main", "down-after-milliseconds", "600000");
    }
    Site site = site(redis.url());
    twice(site, site.post());

    redis.successor().process().kill();
    redis.proxy().cutOff();
    until(() -> redis.server(0).info("connected_slaves:") == 0);
    Http request = site.post();
    until(
        () -> {
          assertThat(request.send().status()).isEqualTo(503);
          return secondsSincePing(redis.sentinel(0)) >= 5;
        });
    redis.proxy().mend();

    assertThat(request.settle().outcome()).isEqualTo("201");
    assertThat(site.runs()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PLANNED", "KILLED"})
  void inAClusterNoKeyRunsTwice(Fault fault) {
    RedisGroup redis = closing(RedisGroup.cluster(true));
    SteadyLoad load = closing(new SteadyLoad(site(redis.url())));

    fault.strike(redis, load);

    assertThat(load.retryAll("Cluster, " + fault)).isEmpty();
  }

  /** Lettuce would ask the first Sentinel, and go back to the old primary. */
  @Test
  void sentinelThatHasMissedTheFailoverIsOutvoted() {
    RedisGroup redis = closing(RedisGroup.withSentinels());
    RedisServer stale =
        closing(RedisServer.sentinel("sentinel monitor main 127.0.0.1 " + strayPrimary() + " 2"));
    redis.failOver();
    until(() -> redis.sentinel(2).cli("info").contains(":" + redis.successor().port()));
    Site site = site(redis.url().replace("//", "//127.0.0.1:" + stale.port() + ","));

    twice(site, site.post());
    assertThat(redis.successor().records()).as("the record and its pointer").isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void recordsFollowTheirSlots(boolean withReplicas) {
    RedisGroup redis = closing(RedisGroup.cluster(withReplicas));
    Site site = site(redis.url());
    Map<Http, Answer> answers =
        Stream.generate(site::post)
            .limit(60)
            .collect(Collectors.toMap(request -> request, Http::send));
    site.handler = Handler.CREATES.after(gate);
    List<Http> running = Stream.generate(site::post).limit(10).toList();
    List<CompletableFuture<Answer>> pending = running.stream().map(site::begin).toList();

    RedisServer from = redis.server(0);
    RedisServer to = redis.server(1);
    String fromId = from.cli("cluster", "myid");
    String toId = to.cli("cluster", "myid");
    List<String> moved = from.cli("keys", "*").lines().toList();
    for (String slot :
        moved.stream().map(key -> from.cli("cluster", "keyslot", key)).distinct().toList()) {
      to.cli("cluster", "setslot", slot, "importing", fromId);
      from.cli("cluster", "setslot", slot, "migrating", toId);
      from.cli("cluster", "getkeysinslot", slot, "10")
          .lines()
          .forEach(
              key ->
                  from.cli("migrate", "127.0.0.1", Integer.toString(to.port()), key, "0", "5000"));
      Stream.of(to, from).forEach(node -> node.cli("cluster", "setslot", slot, "node", toId));
    }
    gate.countDown();

    assertThat(moved).isNotEmpty();
    // A sweep may have noted the running ones in another journal of that shard meanwhile.
    assertThat(from.recordKeys()).isEmpty();
    IntStream.range(0, 10).forEach(i -> answers.put(running.get(i), pending.get(i).join()));
    answers.forEach((request, first) -> expectReplay(first, request.settle()));
    assertThat(site.runs()).isEqualTo(70);
  }

  private Site site(String url) {
    return site(Container.JETTY, Site.settings("store=" + url));
  }

  private int strayPrimary() {
    return closing(RedisServer.start()).port();
  }

  private static long secondsSincePing(RedisServer sentinel) {
    List<String> fields = sentinel.cli("sentinel", "master", "main").lines().toList();
    return Long.parseLong(fields.get(fields.indexOf("last-ok-ping-reply") + 1)) / 1000;
  }
}
