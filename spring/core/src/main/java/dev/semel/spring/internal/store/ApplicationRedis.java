package dev.semel.spring.internal.store;

import dev.semel.spring.internal.ClassPath;
import dev.semel.store.Store;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/** A store on the Redis that the application already has. */
final class ApplicationRedis {
  private ApplicationRedis() {}

  /** Null if it has none. The safeguards are options as in a URL, such as {@code replicas=1}. */
  static @Nullable Store open(ApplicationContext context, String safeguards) {
    if (ClassPath.has("org.springframework.data.redis.connection.RedisConnectionFactory")) {
      Store store = RedisFactories.open(context, safeguards);
      if (store != null) {
        return store;
      }
    }
    RedisAddress address = configured(context);
    return address == null ? null : address.open(safeguards);
  }

  /** What a service connection or the properties say, with Boot's defaults for the rest. */
  static @Nullable RedisAddress configured(ApplicationContext context) {
    var properties = new RedisProperties(context.getEnvironment());
    return RedisDetails.of(context)
        .map(details -> details.address(properties))
        .orElseGet(
            () ->
                StoreChoice.hasRedisProperties(context.getEnvironment())
                    ? properties.address(context)
                    : null);
  }

  /** Whether somebody has said where Redis is, so that it is not just Boot's localhost. */
  static boolean isAddressGiven(ApplicationContext context) {
    return new RedisProperties(context.getEnvironment()).hasAddress()
        || RedisDetails.of(context).filter(RedisDetails::isServiceConnection).isPresent();
  }
}
