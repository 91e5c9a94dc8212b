package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static dev.semel.spring.it.StoreChoiceTest.JEDIS;
import static dev.semel.spring.it.StoreChoiceTest.LETTUCE;
import static dev.semel.spring.it.StoreChoiceTest.NO_FACTORY;
import static dev.semel.spring.it.StoreChoiceTest.app;
import static dev.semel.spring.it.StoreChoiceTest.expectRuns;
import static dev.semel.spring.it.StoreChoiceTest.runOnce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Outcome;
import dev.semel.rig.Certificate;
import dev.semel.rig.Io;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The application's Redis as people run it: over TLS, on Jedis, and with replicas. */
@ExtendWith(OutputCaptureExtension.class)
class ApplicationRedisTest {
  private static final String REDIS = "spring.data.redis.";
  private static final List<String> CLIENTS = List.of(LETTUCE, JEDIS, NO_FACTORY);

  @TempDir Path folder;

  /** Only a client that speaks TLS can find fault with the certificate. */
  @Test
  void redissUrlMeansTls() {
    int port = Io.freePort();
    try (RedisServer server = withTls(port)) {
      for (String client : CLIENTS) {
        assertThatThrownBy(
                () ->
                    app(List.of(), client, REDIS + "url=rediss://:s3cret@127.0.0.1:" + port)
                        .close())
            .as(client)
            .hasStackTraceContaining("certification path")
            .hasStackTraceContaining("SSL bundle");
      }
    }
  }

  @Test
  void everySpellingOfTrueTurnsTlsOn() {
    int port = Io.freePort();
    try (RedisServer server = withTls(port)) {
      expectRuns(
          NO_FACTORY,
          trusting(REDIS + "url=redis://:s3cret@127.0.0.1:" + port, REDIS + "ssl.enabled=yes"));
    }
  }

  static class OwnJedis {
    @Bean
    @SuppressWarnings({"deprecation", "removal"}) // Boot 3.5 has only these names.
    RedisConnectionFactory factory(Environment environment) {
      var server =
          new RedisStandaloneConfiguration(
              "127.0.0.1", environment.getRequiredProperty("own.port", Integer.class));
      server.setPassword("s3cret");
      server.setDatabase(4);
      var client = JedisClientConfiguration.builder();
      return new JedisConnectionFactory(
          server,
          environment.getRequiredProperty("own.tls").equals("useSsl")
              ? client.useSsl().build()
              : client.customize(jedis -> jedis.ssl(true)).build());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"useSsl", "customizer"})
  void handMadeJedisFactoryGivesAddressLoginAndTls(String tls, CapturedOutput output) {
    int port = Io.freePort();
    try (RedisServer server = withTls(port);
        App app =
            App.onItsRedis(
                List.of(OwnJedis.class),
                trusting(
                    "features=redis",
                    "own.port=" + port,
                    "own.tls=" + tls,
                    REDIS + "port=" + Io.freePort()))) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);
      assertThat(server.recordKeys("-a", "s3cret", "-n", "4"))
          .as("with the namespace's owner")
          .hasSize(2);
      assertThat(output.getAll()).contains("spring.data.redis names another");
    }
  }

  static class UnknownFactory {
    @Bean
    RedisConnectionFactory factory() {
      return (RedisConnectionFactory)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {RedisConnectionFactory.class},
              (proxy, method, arguments) ->
                  method.getDeclaringClass() == Object.class
                      ? method.invoke(this, arguments)
                      : null);
    }
  }

  @Test
  void factoryOfAnotherKindNeedsAnAddress() {
    assertThatThrownBy(
            () -> App.onItsRedis(List.of(UnknownFactory.class), "features=redis").close())
        .hasStackTraceContaining("Set semel.store to its URL");

    try (RedisServer redis = RedisServer.start();
        App app =
            App.onItsRedis(
                List.of(UnknownFactory.class), "features=redis", REDIS + "url=" + redis.url())) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);
    }
  }

  static class OwnMasterReplica {
    @Bean
    RedisConnectionFactory factory(Environment environment) {
      int[] ports = environment.getRequiredProperty("own.ports", int[].class);
      var nodes = new RedisStaticMasterReplicaConfiguration("127.0.0.1", ports[0]);
      nodes.addNode("127.0.0.1", ports[1]);
      nodes.setPassword("s3cret");
      nodes.setDatabase(3);
      return new LettuceConnectionFactory(nodes);
    }
  }

  /** The replica is listed first. Boot has the property from 4.0 on. */
  @Test
  void primaryIsFoundAndFollowedInAMasterReplicaList() {
    try (RedisServer primary = RedisServer.start("requirepass s3cret");
        RedisServer replica =
            RedisServer.start(
                "requirepass s3cret",
                "masterauth s3cret",
                "replicaof 127.0.0.1 " + primary.port())) {
      String[] properties = {
        REDIS + "masterreplica.nodes=127.0.0.1:" + replica.port() + ",127.0.0.1:" + primary.port(),
        REDIS + "password=s3cret",
        REDIS + "database=3",
        REDIS + "port=" + Io.freePort()
      };
      expectRuns(NO_FACTORY, properties);
      expectRuns(SpringBootVersion.getVersion().startsWith("3") ? NO_FACTORY : LETTUCE, properties);

      try (App app =
          App.onItsRedis(
              List.of(OwnMasterReplica.class),
              "own.ports=" + replica.port() + "," + primary.port())) {
        assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);
        assertThat(primary.recordKeys("-a", "s3cret", "-n", "3"))
            .as("with the namespace's owner")
            .hasSize(4);

        primary.process().kill();
        replica.cli("-a", "s3cret", "replicaof", "no", "one");
        until(() -> runOnce(app) instanceof Outcome.Done);
      }
    }
  }

  @Test
  void sentinelsAnnouncementIsFollowedAndReplicasConfirm(CapturedOutput output) {
    List<App> apps = new ArrayList<>();
    try (RedisGroup redis = RedisGroup.withSentinels()) {
      try {
        for (String client : CLIENTS) {
          apps.add(
              app(
                  List.of(),
                  client,
                  "semel.store=redis?replicas=1",
                  "semel.shutdown-wait=0s",
                  REDIS + "sentinel.master=main",
                  REDIS + "sentinel.nodes=" + redis.url().replaceAll(".*//|#.*", "")));
        }
        assertThat(apps).allMatch(app -> runOnce(app) instanceof Outcome.Done);

        redis.proxy().cutOff();
        until(() -> output.getAll().split("failed over", -1).length > apps.size());
        assertThat(apps).allMatch(app -> runOnce(app) instanceof Outcome.StoreUnavailable);

        try (var added = RedisServer.start("replicaof 127.0.0.1 " + redis.successor().port())) {
          apps.forEach(app -> until(() -> runOnce(app) instanceof Outcome.Done));
        }
      } finally {
        apps.forEach(App::close);
      }
    }
  }

  @Test
  void replicasConfirmInTheApplicationsCluster() {
    try (RedisGroup redis = RedisGroup.cluster(true);
        App app =
            app(
                List.of(),
                LETTUCE,
                "semel.store=redis?replicas=1",
                "semel.shutdown-wait=0s",
                REDIS + "cluster.nodes=" + redis.url().replaceAll(".*//", ""))) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);

      Stream.of(3, 4, 5).forEach(replica -> redis.server(replica).process().kill());
      assertThat(runOnce(app)).isInstanceOf(Outcome.StoreUnavailable.class);
    }
  }

  @Test
  void replicasGoesWithTheApplicationsUrl() {
    try (RedisServer alone = RedisServer.start();
        App app =
            app(
                List.of(),
                NO_FACTORY,
                "semel.store=Redis?Replicas=1",
                REDIS + "url=" + alone.url())) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.StoreUnavailable.class);
      try (RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + alone.port())) {
        until(() -> runOnce(app) instanceof Outcome.Done);
      }
    }
  }

  @Test
  void evictionStopsStartUpUnlessItIsAllowed() {
    try (RedisServer cache = RedisServer.start("maxmemory 64mb", "maxmemory-policy allkeys-lru")) {
      String url = REDIS + "url=" + cache.url();
      for (String client : List.of(LETTUCE, NO_FACTORY)) {
        assertThatThrownBy(() -> app(List.of(), client, url).close())
            .hasStackTraceContaining("maxmemory-policy");
        assertThatThrownBy(
                () -> app(List.of(), client, url, "semel.store=redis?evict=allow").close())
            .hasStackTraceContaining("no options but replicas, eviction");
        StoreChoiceTest.expectRuns(client, url, "semel.store=redis?eviction=allow");
      }
    }
  }

  @Test
  void askingForARedisThatTheApplicationLacksStopsStartUp() {
    assertThatThrownBy(() -> App.plain(List.of(), "semel.store=redis").close())
        .hasStackTraceContaining("it has none");
  }

  private RedisServer withTls(int port) {
    List<String> config =
        new ArrayList<>(List.of(Certificate.in(folder).forRedis("tls-port " + port)));
    config.addAll(List.of("tls-auth-clients no", "requirepass s3cret"));
    return RedisServer.start(config.toArray(String[]::new));
  }

  private String[] trusting(String... properties) {
    return Stream.concat(
            Stream.of(properties),
            Stream.of(
                REDIS + "ssl.bundle=redis",
                "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + folder + "/cert.pem"))
        .toArray(String[]::new);
  }
}
