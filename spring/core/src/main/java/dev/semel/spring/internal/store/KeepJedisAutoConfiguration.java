package dev.semel.spring.internal.store;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Keeps an application on Jedis. Semel's Redis store brings Lettuce, and Boot prefers Lettuce
 * wherever it finds it.
 *
 * <p>Nothing tells who has brought Lettuce. So with both on the class path the application counts
 * as one on Jedis, unless its properties or its beans show that it uses Lettuce.
 */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
      "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
    })
@ConditionalOnClass(
    name = {
      "dev.semel.redis.RedisStore",
      "redis.clients.jedis.Jedis",
      "org.apache.commons.pool2.ObjectPool",
      "org.springframework.data.redis.connection.jedis.JedisConnection"
    })
@Import(KeepJedisAutoConfiguration.Choice.class)
public class KeepJedisAutoConfiguration {
  static final String SOURCE = "semelKeepsJedis";

  /** Runs once the application's beans are defined, and before Boot chooses a client. */
  static final class Choice implements ImportBeanDefinitionRegistrar {
    private static final Pattern NEEDS_LETTUCE =
        Pattern.compile(
            "\\bio\\.lettuce\\.|\\borg\\.springframework\\.[\\w.]*redis[\\w.]*\\.(Lettuce|Reactive)");

    private final ConfigurableEnvironment environment;
    private final ListableBeanFactory beans;

    Choice(Environment environment, BeanFactory beans) {
      this.environment = (ConfigurableEnvironment) environment;
      this.beans = (ListableBeanFactory) beans;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata from, BeanDefinitionRegistry registry) {
      var properties = new RedisProperties(environment);
      if (!properties.text("client-type").isEmpty()
          || properties.hasAnyUnder("lettuce")
          || properties.hasAnyUnder("masterreplica")
          || Stream.of(beans.getBeanDefinitionNames()).anyMatch(this::needsLettuce)) {
        return;
      }
      environment
          .getPropertySources()
          .addLast(new MapPropertySource(SOURCE, Map.of("spring.data.redis.client-type", "jedis")));
      LoggerFactory.getLogger(KeepJedisAutoConfiguration.class)
          .info(
              "Jedis is on the class path, and so is the application's Redis client, although"
                  + " Semel brings Lettuce. To choose, set spring.data.redis.client-type.");
    }

    private boolean needsLettuce(String bean) {
      try {
        return signatures(beans.getType(bean, false)).anyMatch(NEEDS_LETTUCE.asPredicate());
      } catch (LinkageError | TypeNotPresentException | BeansException optionalPartIsMissing) {
        return false;
      }
    }

    /** One of Spring's classes may name Lettuce just to support it, so only its own name counts. */
    private static Stream<String> signatures(@Nullable Class<?> bean) {
      if (bean == null) {
        return Stream.empty();
      }
      Class<?> type = ClassUtils.getUserClass(bean);
      if (type.getName().startsWith("org.springframework.")) {
        return Stream.of(type.getName());
      }
      return Stream.of(
              Stream.of(type.getName()),
              Stream.of(type.getInterfaces()).map(Class::getName),
              Stream.of(type.getDeclaredFields()).map(Field::toGenericString),
              Stream.of(type.getDeclaredConstructors()).map(Executable::toGenericString),
              Stream.of(type.getDeclaredMethods()).map(Executable::toGenericString))
          .flatMap(names -> names);
    }
  }
}
