package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Outcome;
import dev.semel.rig.RedisServer;
import dev.semel.spring.internal.store.KeepJedisAutoConfiguration;
import dev.semel.store.Store;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;

/** The class path has both clients, as has that of an application on Jedis that adds Semel. */
class KeepJedisTest {
  @AutoClose static final RedisServer redis = RedisServer.start();

  @Test
  void applicationStaysOnJedis() {
    assertThat(factory(List.of(), "unrelated=1")).isEqualTo(JedisConnectionFactory.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"client-type=lettuce", "lettuce.shutdown-timeout=1s"})
  void propertiesThatNameLettuceKeepIt(String property) {
    assertThat(factory(List.of(), "spring.data.redis." + property))
        .isEqualTo(LettuceConnectionFactory.class);
  }

  record Reactive(ReactiveStringRedisTemplate template) {}

  @Test
  void beanThatNeedsLettuceKeepsIt() {
    assertThat(factory(List.of(Reactive.class), "unrelated=1"))
        .isEqualTo(LettuceConnectionFactory.class);
  }

  @Test
  void choiceOfAClientDoesNotMakeUpARedis() {
    try (App app = App.onItsRedis(List.of())) {
      assertThat(app.context.getBeansOfType(KeepJedisAutoConfiguration.class)).hasSize(1);
      assertThat(app.bean(Store.class)).hasToString("no store yet");
    }
  }

  private static Class<?> factory(List<Class<?>> beans, String property) {
    try (App app =
        App.onItsRedis(beans, "features=redis", "spring.data.redis.url=" + redis.url(), property)) {
      assertThat(StoreChoiceTest.runOnce(app)).isInstanceOf(Outcome.Done.class);
      return app.bean(RedisConnectionFactory.class).getClass();
    }
  }
}
