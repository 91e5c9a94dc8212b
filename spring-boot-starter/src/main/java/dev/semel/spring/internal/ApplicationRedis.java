package dev.semel.spring.internal;

import dev.semel.internal.settings.SettingException;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** A store on the Redis that the application already has. */
final class ApplicationRedis {
  private static final List<String> DETAILS =
      List.of(
          "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

  private ApplicationRedis() {}

  /** Null if it has none. */
  static @Nullable Store open(ApplicationContext context) {
    if (StoreChoice.has(
        "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory")) {
      ObjectProvider<LettuceConnectionFactory> factories =
          context.getBeanProvider(LettuceConnectionFactory.class);
      // A bean's declared type may be only RedisConnectionFactory, until it has been made.
      context.getBeansOfType(RedisConnectionFactory.class);
      LettuceConnectionFactory factory = factories.getIfUnique();
      if (factory != null) {
        return RedisStore.using(() -> started(factory).getRequiredNativeClient());
      }
      if (factories.stream().findAny().isPresent()) {
        throw new SettingException(
            "There are several Redis connection factories. Make one primary, or set semel.store.");
      }
    }
    RedisAddress address =
        DETAILS.stream()
            .filter(StoreChoice::has)
            .map(
                name ->
                    context
                        .getBeanProvider(
                            ClassUtils.resolveClassName(name, context.getClassLoader()))
                        .getIfUnique())
            .filter(Objects::nonNull)
            .findFirst()
            .map(RedisAddress::ofConnectionDetails)
            .orElseGet(
                () ->
                    StoreChoice.hasRedisProperties(context.getEnvironment())
                        ? RedisAddress.ofProperties(context)
                        : null);
    return address == null ? null : address.open();
  }

  private static LettuceConnectionFactory started(LettuceConnectionFactory factory) {
    if (!factory.isRunning() && !factory.isEarlyStartup()) {
      factory.start();
    }
    return factory;
  }
}
