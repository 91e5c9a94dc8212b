package dev.semel.redis;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.rig.Certificate;
import dev.semel.rig.Io;
import dev.semel.rig.Logs;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisSecurityTest {
  private static final String PASSWORD = "s3cret@/+:";
  private static final String LOGIN = "app:s3cret%40%2F+:@";
  private static final String USER =
      "user app on >"
          + PASSWORD
          + " ~semel:* "
          + String.join(
              " ",
              "+evalsha",
              "+eval",
              "+get",
              "+set",
              "+del",
              "+exists",
              "+pttl",
              "+pexpire",
              "+info",
              "+ping",
              "+select",
              "+cluster",
              "+asking",
              "+wait",
              "+time +getrange +zadd +zrem +zrange +zcard +hexists +hgetall +hsetnx +scan");

  @TempDir static Path folder;
  private static String[] tls;

  @AutoClose final Logs logs = new Logs();

  @BeforeAll
  static void makeCertificate() {
    tls = Certificate.in(folder).forRedis("tls-auth-clients no");
  }

  @AfterEach
  void passwordIsNeverLogged() {
    assertThat(logs.text()).doesNotContain("s3cret");
  }

  @Test
  void standaloneWithUserAndTls() {
    int port = Io.freePort();
    try (RedisServer redis = RedisServer.start(withTls(port, USER))) {
      String url = "rediss://" + LOGIN + "127.0.0.1:" + port + "/3";
      expectWorks(url + "?caFile=" + folder + "/cert.pem");
      assertThat(redis.recordKeys("-n", "3")).hasSize(1);
      expectStops(url, "certification path");
    }
  }

  @Test
  void sentinelWithUsersAndTls() {
    int port = Io.freePort();
    int sentinelPort = Io.freePort();
    try (RedisServer redis = RedisServer.start(withTls(port, USER));
        RedisServer sentinel =
            RedisServer.sentinel(
                withTls(
                    sentinelPort,
                    "tls-replication yes",
                    "requirepass s3cret2",
                    "sentinel monitor main 127.0.0.1 " + port + " 1"))) {
      String url =
          "rediss-sentinel://"
              + LOGIN
              + "127.0.0.1:"
              + sentinelPort
              + "?caFile="
              + folder
              + "/cert.pem&sentinelPassword=s3cret2";
      expectWorks(url + "#main");
      expectStops(url + "#other", "masterId other");
      expectStops(url + "wrong#main", "password is wrong");
    }
  }

  @Test
  void clusterWithUserAndTls() {
    int port = Io.freePort();
    try (RedisServer redis =
        RedisServer.start(
            withTls(
                port,
                USER,
                "cluster-enabled yes",
                "tls-cluster yes",
                "cluster-announce-ip 127.0.0.1"))) {
      redis.cli(
          Stream.concat(
                  Stream.of("cluster", "addslots"),
                  IntStream.range(0, 16384).mapToObj(Integer::toString))
              .toArray(String[]::new));
      until(() -> redis.cli("cluster", "info").contains("cluster_state:ok"));
      String rest = "127.0.0.1:" + port + "?caFile=" + folder + "/cert.pem";
      expectWorks("rediss-cluster://" + LOGIN + rest);

      expectStops("rediss-cluster://app:s3cretwrong@" + rest, "password is wrong");
      redis.cli("acl", "setuser", "app", "-wait");
      expectStops("rediss-cluster://" + LOGIN + rest, "needs the command WAIT");
    }
  }

  @Test
  void startUpAndTheHealthCheckNameEachMissingRight() {
    try (RedisServer redis = RedisServer.start(USER)) {
      String url = redis.url().replace("//", "//" + LOGIN);
      var config = new Config();
      config.set("store", url);
      try (var engine = new Engine(config, null, null)) {
        engine.ping();
        assertThat(redis.cli("keys", "*")).isEmpty();

        redis.cli("acl", "setuser", "app", "-pttl", "-zadd", "-hsetnx", "-scan");
        assertThatThrownBy(engine::ping).hasMessageEndingWith("Grant it +pttl +zadd +hsetnx +scan");
      }
      expectStops(url, "Grant it +pttl +zadd +hsetnx +scan");
    }
  }

  /** ZREVRANGE takes no BYSCORE, and so stands in for the ZRANGE of a server before 6.2. */
  @Test
  void serverThatIsTooOldStopsStartUp() {
    try (RedisServer redis =
        RedisServer.start("rename-command zrange \"\"", "rename-command zrevrange zrange")) {
      expectStops(redis.url(), "older than Redis 6.2");
    }
  }

  @Test
  void serverThatRefusesWaitOrInfoNeedsItsRiskAccepted() {
    try (RedisServer redis = RedisServer.start(USER + " -wait")) {
      String url = redis.url().replace("//", "//" + LOGIN);

      expectStops(url, "Grant the user +wait");
      expectWorks(url + "?replicas=0");
      redis.cli("acl", "setuser", "app", "+wait", "-info");
      expectStops(url, "Grant the user +info");
      expectStops(url + "?replicas=0", "eviction=allow");
      expectWorks(url + "?replicas=0&eviction=allow");
    }
  }

  @Test
  void lettuceWithoutTheFieldOfItsUriNamesTheCure() {
    assertThatThrownBy(() -> new ClientUri(Object.class)).hasMessageContaining("Set 'store'");
  }

  /** Lettuce itself asks a Sentinel for nothing but the primary's address. */
  @Test
  void failoverIsFollowedWithTheFewestRights() {
    try (RedisGroup redis = RedisGroup.withSentinels(1, USER)) {
      for (int i = 0; i < 3; i++) {
        redis
            .sentinel(i)
            .cli("acl", "setuser", "ask", "on", ">s3cret", "+sentinel|get-master-addr-by-name");
      }
      String url = redis.url("sentinelUsername=ask&sentinelPassword=s3cret");
      try (Store store = RedisStore.open(url.replace("//", "//" + LOGIN))) {
        store.claim(Leases.ofRun(), new byte[1]).join();
        redis.failOver();
        until(() -> logs.text().contains("failed over"));
        long before = redis.successor().records();
        store.claim(Leases.ofRun(), new byte[1]).join();

        assertThat(redis.successor().records()).isEqualTo(before + 1);
        assertThat(redis.successor().cli("acl", "log")).doesNotContain("app");
      }
    }
  }

  @Test
  void certificatesWithoutTlsGetWarning() {
    try (RedisServer redis = RedisServer.start()) {
      expectWorks(redis.url() + "?caFile=" + folder + "/cert.pem");
      assertThat(logs.text()).contains("without TLS");
    }
  }

  @Test
  void wrongOrMissingPasswordAndMissingRightsStopStartUp() {
    try (RedisServer redis =
        RedisServer.start("requirepass s3cret", "user weak on >s3cret ~other:* +@all")) {
      String server = "127.0.0.1:" + redis.port();
      expectWorks("redis://:s3cret@" + server);
      expectStops("redis://:s3cretwrong@" + server, "password is wrong");
      expectStops("redis://" + server, "password is wrong or missing");
      expectStops("redis://weak:s3cret@" + server, "Grant it ~semel:*");
      expectStops("redis://s3cret@" + server + "/99", "out of range");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "redis://:s3cret@127.0.0.1:port|host:port",
        "redis://:s3cret|host:port",
        "redis://:s3cret%@127.0.0.1|%25",
        "redis://:s3cret@127.0.0.1/db|looks like",
        "redis://127.0.0.1?password=s3cret|no options but",
        "redis://:s3cret@127.0.0.1,127.0.0.2|several hosts",
        "redis://:s3cret@127.0.0.1?replicas=all|as in replicas=1",
        "redis://:s3cret@127.0.0.1?replicas=-1|as in replicas=1",
        "redis://:s3cret@127.0.0.1?eviction=true|refuse or allow",
        "redis-sentinel://:s3cret@127.0.0.1|name of the primary"
      })
  void wrongUrlIsNamed(String url, String cure) {
    expectStops(url, cure);
  }

  @Test
  void anyUrlParsesOrIsRefusedWithoutItsPassword() {
    var random = new Random(4);
    List<String> pieces =
        List.of("h", ":", "1", "99999", "@", "/", "?", "#", ",", "%", "[", "]", "=", "caFile", " ");
    for (int i = 0; i < 20_000; i++) {
      String url =
          "redis"
              + (i % 2 == 0 ? "" : "-sentinel")
              + "://:s3cret@"
              + Stream.generate(() -> pieces.get(random.nextInt(pieces.size())))
                  .limit(random.nextInt(6))
                  .collect(Collectors.joining());
      try {
        assertThat(RedisUrl.parse(url).name()).doesNotContain("s3cret");
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageNotContaining("s3cret");
      }
    }
  }

  private static String[] withTls(int port, String... more) {
    return Stream.of(Stream.of("tls-port " + port), Stream.of(tls), Stream.of(more))
        .flatMap(lines -> lines)
        .toArray(String[]::new);
  }

  private static void expectWorks(String url) {
    try (Store store = RedisStore.open(url)) {
      var lease =
          new Lease(
              new RecordId("semel", UUID.randomUUID().toString()),
              1,
              Duration.ofMinutes(1),
              Duration.ofMinutes(1));
      store.claim(lease, new byte[1]).join();
      assertThat(List.of(store.renew(lease).join(), store.complete(lease, new byte[1]).join()))
          .containsOnly(true);
    }
  }

  private static void expectStops(String url, String words) {
    var config = new Config();
    config.set("store", url);
    assertThatThrownBy(() -> new Engine(config, null, null).close())
        .hasMessageContaining(words)
        .satisfies(
            failure ->
                assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
                    .doesNotContain("s3cret"));
  }
}
