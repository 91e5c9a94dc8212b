package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Certificate;
import dev.semel.rig.Io;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.ClassUtils;

class StoreChoiceTest {
  @AutoClose
  static final RedisServer redis = RedisServer.start("user app on >p@ss/w:rd%+ ~* +@all");

  private static final String PORT = "spring.data.redis.port=" + redis.port();
  private static final String HOST = "spring.data.redis.host=127.0.0.1";

  /** The application's connection factory. With none there are only properties. */
  static final String LETTUCE = "lettuce";

  static final String JEDIS = "jedis";
  static final String NO_FACTORY = "none";

  static App app(List<Class<?>> beans, String client, String... properties) {
    Stream<String> choice =
        client.equals(NO_FACTORY)
            ? Stream.empty()
            : Stream.of("features=redis", "spring.data.redis.client-type=" + client);
    return App.onItsRedis(
        beans, Stream.concat(choice, Stream.of(properties)).toArray(String[]::new));
  }

  static Outcome<String> runOnce(App app) {
    return app.bean(Semel.class)
        .operation("test", String.class)
        .run(UUID.randomUUID().toString(), attempt -> "ran");
  }

  static void expectRuns(String client, String... properties) {
    try (App app = app(List.of(), client, properties)) {
      assertThat(runOnce(app)).isEqualTo(new Outcome.Done<>("ran", false));
      assertThat(app.bean(Store.class).toString()).startsWith("Redis");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LETTUCE, JEDIS, NO_FACTORY})
  void applicationsRedisIsUsed(String client) {
    redis.cli("flushall");

    expectRuns(
        client,
        HOST,
        PORT,
        "spring.data.redis.database=2",
        "spring.data.redis.username=app",
        "spring.data.redis.password=p@ss/w:rd%+");
    expectRuns(client, "spring.data.redis.url=" + redis.url());

    assertThat(redis.recordKeys("-n", "2")).as("the record, and the namespace's owner").hasSize(2);
    assertThat(redis.recordKeys()).as("the record, and the namespace's owner").hasSize(2);
  }

  @Test
  void sentinelAndClusterAreUsed() {
    try (RedisGroup sentinels = RedisGroup.withSentinels();
        RedisGroup cluster = RedisGroup.cluster(false)) {
      for (String client : List.of(LETTUCE, JEDIS, NO_FACTORY)) {
        expectRuns(
            client,
            "spring.data.redis.sentinel.master=main",
            "spring.data.redis.sentinel.nodes=" + sentinels.url().replaceAll(".*//|#.*", ""));
        expectRuns(
            client, "spring.data.redis.cluster.nodes=" + cluster.url().replaceAll(".*//", ""));
      }
    }
  }

  @Test
  void sslBundleIsUsed(@TempDir Path folder) {
    Certificate certificate = Certificate.in(folder);
    Path cert = certificate.file();
    Path key = certificate.key();
    int port = Io.freePort();
    try (RedisServer server = RedisServer.start(certificate.forRedis("tls-port " + port))) {
      for (String client : List.of(LETTUCE, JEDIS, NO_FACTORY)) {
        expectRuns(
            client,
            HOST,
            "spring.data.redis.port=" + port,
            "spring.data.redis.ssl.bundle=redis",
            "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + cert,
            "spring.ssl.bundle.pem.redis.keystore.certificate=file:" + cert,
            "spring.ssl.bundle.pem.redis.keystore.private-key=file:" + key);
      }
    }
  }

  static class Rotating {
    static volatile String password = "first";

    @Bean
    RedisConnectionFactory factory() {
      var credentials =
          new RedisCredentialsProviderFactory() {
            @Override
            public RedisCredentialsProvider createCredentialsProvider(
                RedisConfiguration configuration) {
              return RedisCredentialsProvider.from(
                  () -> RedisCredentials.just("rotating", password));
            }
          };
      return new LettuceConnectionFactory(
          new RedisStandaloneConfiguration("127.0.0.1", redis.port()),
          LettuceClientConfiguration.builder()
              .redisCredentialsProviderFactory(credentials)
              .build());
    }
  }

  @Test
  void factoryIsFollowedThroughNewPasswordAndRestart() {
    redis.cli("acl", "setuser", "rotating", "on", ">first", "~*", "+@all");
    try (App app = App.onItsRedis(List.of(Rotating.class))) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);

      Rotating.password = "second";
      redis.cli("acl", "setuser", "rotating", "resetpass", ">second");
      assertThat(redis.cli("client", "kill", "user", "rotating")).isNotEqualTo("0");
      until(() -> runOnce(app) instanceof Outcome.Done);

      app.context.stop();
      app.context.start();
      until(() -> runOnce(app) instanceof Outcome.Done);
    }
  }

  static class ServiceConnection {
    /** What Docker Compose and Testcontainers support register, under its name in either Boot. */
    @Bean
    static BeanFactoryPostProcessor details() {
      Class<?> type =
          Stream.of("autoconfigure.data.redis.Redis", "data.redis.autoconfigure.DataRedis")
              .map(name -> "org.springframework.boot." + name + "ConnectionDetails")
              .filter(name -> ClassUtils.isPresent(name, null))
              .map(name -> ClassUtils.resolveClassName(name, null))
              .findFirst()
              .orElseThrow();
      InvocationHandler details =
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "getStandalone" ->
                    method
                        .getReturnType()
                        .getMethod("of", String.class, int.class, int.class)
                        .invoke(null, "127.0.0.1", redis.port(), 5);
                case "hashCode" -> 0;
                case "equals" -> false;
                default -> null;
              };
      var definition = new RootBeanDefinition(type);
      definition.setInstanceSupplier(
          () -> Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, details));
      definition.setPrimary(true);
      return beans ->
          ((BeanDefinitionRegistry) beans).registerBeanDefinition("redisDetails", definition);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LETTUCE, JEDIS, NO_FACTORY})
  void serviceConnectionIsUsed(String client) {
    redis.cli("flushall");
    try (App app = app(List.of(ServiceConnection.class), client)) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.Done.class);
    }

    assertThat(redis.recordKeys("-n", "5")).as("the record, and the namespace's owner").hasSize(2);
  }

  @Test
  void unreachableRedisNeverFallsBackToMemory() {
    try (App app = app(List.of(), LETTUCE, HOST, "spring.data.redis.port=" + Io.freePort())) {
      assertThat(runOnce(app)).isInstanceOf(Outcome.StoreUnavailable.class);
    }
  }

  @Test
  void semelStoreComesBeforeTheApplicationsRedis() {
    try (App app =
        App.onItsRedis(
            List.of(),
            "features=redis",
            HOST,
            PORT,
            "semel.store=memory",
            "spring.main.cloud-platform=kubernetes")) {
      assertThat(app.bean(Store.class)).isInstanceOf(MemoryStore.class);
    }
  }
}
