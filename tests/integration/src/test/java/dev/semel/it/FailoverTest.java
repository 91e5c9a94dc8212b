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
 * Redis replicates after it answers, so a failover may lose records. These count the keys that then
 * run twice, at 20 new keys a second.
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

  @ParameterizedTest
  @CsvSource({"PLANNED,false", "PLANNED,true", "KILLED,false", "CUT_OFF,false"})
  void onlyKeysInTheWindowOfTheWarningRunTwice(Fault fault, boolean applicationsClient) {
    RedisGroup redis = closing(RedisGroup.withSentinels());
    Site site =
        applicationsClient
            ? site(
                Container.JETTY,
                Site.settings()
                    .store(closing(RedisStore.using(closing(RedisClient.create(redis.url()))))))
            : site(redis.url());
    SteadyLoad load = closing(new SteadyLoad(site));

    fault.strike(redis, load);
    // Only Semel writes, so this shows that it has followed.
    long keys = Long.parseLong(redis.successor().cli("dbsize"));
    until(() -> Long.parseLong(redis.successor().cli("dbsize")) > keys + 10);
    String oldRole = fault == Fault.KILLED ? "master" : redis.server(0).cli("role");
    Map<String, Instant> twice = load.retryAll("Sentinel, " + fault);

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

  @ParameterizedTest
  @ValueSource(strings = {"PLANNED", "KILLED", "CUT_OFF"})
  void withTheReplicaConfirmingNoKeyRunsTwice(Fault fault) {
    RedisGroup redis = closing(RedisGroup.withSentinels());
    SteadyLoad load = closing(new SteadyLoad(site(redis.url("replicas=1"))));

    fault.strike(redis, load);
    until(() -> logs.text().contains("failed over"));
    addReplica(redis.successor());

    assertThat(load.retryAll("Sentinel, replicas=1, " + fault)).isEmpty();
    assertThat(logs.text()).doesNotContain("can be promoted");
  }

  /** The replica that lags is the one that Sentinel promotes. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void ofTwoReplicasBothMustConfirm(int replicas) {
    RedisGroup redis = closing(RedisGroup.withSentinels(2));
    SteadyLoad load = closing(new SteadyLoad(site(redis.url("replicas=" + replicas))));

    Fault.KILLED.strike(redis, load);
    until(() -> logs.text().contains("failed over"));
    String beforeNewReplica = logs.text();
    addReplica(redis.successor());
    Map<String, Instant> twice = load.retryAll("Two replicas, replicas=" + replicas);

    assertThat(twice.isEmpty()).as("no key ran twice").isEqualTo(replicas == 2);
    assertThat(beforeNewReplica.contains("Set replicas=2")).as("warned").isEqualTo(replicas == 1);
  }

  @ParameterizedTest
  @CsvSource({"PLANNED,''", "KILLED,''", "PLANNED,replicas=1", "KILLED,replicas=1"})
  void clusterLosesOnlyWhatADeadPrimaryHadNotConfirmed(Fault fault, String options) {
    RedisGroup redis = closing(RedisGroup.cluster(true));
    SteadyLoad load = closing(new SteadyLoad(site(redis.url(options))));

    fault.strike(redis, load);
    if (fault == Fault.KILLED && !options.isEmpty()) {
      redis.server(0).restart();
    }
    Map<String, Instant> twice = load.retryAll("Cluster, " + options + " " + fault);

    assertThat(twice.isEmpty())
        .as("no key ran twice")
        .isEqualTo(fault == Fault.PLANNED || !options.isEmpty());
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
    assertThat(redis.successor().records()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "replicas=1"})
  void recordsFollowTheirSlots(String options) {
    RedisGroup redis = closing(RedisGroup.cluster(!options.isEmpty()));
    Site site = site(redis.url(options));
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
    assertThat(from.cli("dbsize")).isEqualTo("0");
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

  private void addReplica(RedisServer primary) {
    closing(RedisServer.start("replicaof 127.0.0.1 " + primary.port()));
  }
}
