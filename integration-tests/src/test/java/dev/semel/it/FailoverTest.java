package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis replicates after it answers, so a failover may lose records. These count how many. */
class FailoverTest extends SiteTest {
  @ParameterizedTest
  @ValueSource(strings = {"sentinel", "cluster"})
  void onlyRecordsThatRedisLostRunTwice(String topology) {
    RedisGroup redis =
        closing(
            topology.equals("sentinel") ? RedisGroup.withSentinels() : RedisGroup.cluster(true));
    RedisServer replica = redis.server(topology.equals("sentinel") ? 1 : 3);
    Site site = site(Container.JETTY, Site.settings("store=" + redis.url(), "store-timeout=1s"));
    Queue<String> keys = new ConcurrentLinkedQueue<>();
    var stop = new AtomicBoolean();
    var load =
        CompletableFuture.runAsync(
            () ->
                Wait.forAll(
                    8,
                    8,
                    thread -> {
                      for (int i = 0; i < 100_000 && !stop.get(); i++) {
                        String key = thread + "-" + i;
                        site.post().key(key).settle();
                        keys.add(key);
                      }
                      return true;
                    }),
            task -> new Thread(task).start());
    closing(() -> stop.set(true));
    until(() -> keys.size() > 1000);
    redis.server(0).process().kill();
    until(() -> replica.cli("role").startsWith("master"));
    until(
        Duration.ofSeconds(10),
        () ->
            Stream.generate(() -> site.post().send().status())
                .limit(20)
                .allMatch(status -> status == 201),
        back -> back);
    stop.set(true);
    load.join();

    Records records = site.guard.records();
    long lost =
        keys.stream()
            .filter(key -> records.find(records.reference(Caller.anonymous(), key)).isEmpty())
            .count();
    int runs = site.runs();
    keys.forEach(key -> site.post().key(key).send());
    System.out.printf(
        "%s failover: Redis lost %d of %d acknowledged records%n", topology, lost, keys.size());
    assertThat(site.runs() - runs).isEqualTo(lost);
  }

  @Test
  void recordsFollowTheirSlots() {
    RedisGroup redis = closing(RedisGroup.cluster(false));
    Site site = site(Container.JETTY, Site.settings("store=" + redis.url()));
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
}
