package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import io.lettuce.core.RedisClient;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Completions that wait together for the connection's thread. */
class CompletionsTest {
  @AutoClose final RedisServer redis = RedisServer.start();

  private final List<Channel> channels = new CopyOnWriteArrayList<>();
  private final ClientResources resources =
      ClientResources.builder()
          .nettyCustomizer(
              new NettyCustomizer() {
                @Override
                public void afterChannelInitialized(Channel opened) {
                  channels.add(opened);
                }
              })
          .build();
  private final RedisClient client = RedisClient.create(resources, redis.url());
  private final Store store = RedisStore.using(client);

  @BeforeEach
  void loadScripts() {
    Lease run = claimed(1).get(0);
    store.complete(run, dataOf(run)).join();
    store.find(run.id()).join();
  }

  @AfterEach
  void close() {
    store.close();
    client.shutdown(Duration.ZERO, Duration.ofSeconds(2));
    resources.shutdown(0, 2, SECONDS).syncUninterruptibly();
  }

  @Test
  void shareOneScriptCallAndKeepTheirOwnValues() {
    List<Lease> runs = claimed(50);
    redis.cli("config", "resetstat");

    assertThat(completeTogether(runs)).allMatch(CompletableFuture::join);

    assertThat(redis.info("cmdstat_evalsha:calls=")).isOne();
    runs.forEach(this::expectCompleted);
    assertThat(Long.parseLong(redis.cli("pttl", keyOf(runs.get(7))))).isBetween(1L, 3_600_000L);
    until(() -> redis.cli("keys", "*.journal").isEmpty());
  }

  @Test
  void eachGetsTheAnswerThatItWouldGetAlone() {
    List<Lease> runs = claimed(5);
    redis.cli("del", keyOf(runs.get(1)), keyOf(runs.get(2)), keyOf(runs.get(3)));
    store.claim(Leases.forAnotherOwner(runs.get(2)), new byte[1]).join();
    redis.cli("hset", keyOf(runs.get(3)), "another", "type");

    var answers = completeTogether(runs);

    assertThat(answers.get(2).join()).isFalse();
    assertThat(store.find(runs.get(2).id()).join().orElseThrow().state())
        .isEqualTo(StoredRecord.State.RUNNING);
    assertThat(answers.get(3).handle((done, failure) -> failure).join())
        .hasFieldOrPropertyWithValue("kind", StoreException.Kind.UNREADABLE);
    for (int i : new int[] {0, 1, 4}) {
      assertThat(answers.get(i).join()).isTrue();
      expectCompleted(runs.get(i));
    }
  }

  @Test
  void serverThatHasLostItsScriptsOrIsFullStillCompletes() {
    List<Lease> runs = claimed(5);
    redis.cli("script", "flush");
    redis.cli("config", "set", "maxmemory", "1");

    assertThat(completeTogether(runs)).allMatch(CompletableFuture::join);
    runs.forEach(this::expectCompleted);
  }

  private List<CompletableFuture<Boolean>> completeTogether(List<Lease> runs) {
    var allWait = new CompletableFuture<Boolean>();
    channels.forEach(channel -> channel.eventLoop().execute(allWait::join));
    try {
      return runs.stream().map(run -> store.complete(run, dataOf(run))).toList();
    } finally {
      allWait.complete(true);
    }
  }

  private List<Lease> claimed(int count) {
    List<Lease> runs = Stream.generate(Leases::ofRun).limit(count).toList();
    runs.forEach(run -> store.claim(run, run.retention(), false, new byte[1]).join());
    return runs;
  }

  private void expectCompleted(Lease run) {
    StoredRecord found = store.find(run.id()).join().orElseThrow();
    assertThat(found.state()).isEqualTo(StoredRecord.State.COMPLETED);
    assertThat(found.data()).isEqualTo(dataOf(run));
  }

  private static String keyOf(Lease run) {
    return new String(Layout.key(run.id()), UTF_8);
  }

  private static byte[] dataOf(Lease run) {
    return run.id().reference().getBytes(UTF_8);
  }
}
