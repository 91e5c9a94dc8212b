package dev.semel.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.lang.reflect.Field;
import java.util.function.Function;

/**
 * Reads the URI of an application's client. Lettuce has no getter for it, and nothing else tells
 * where the client's Sentinels are.
 */
final class ClientUri implements Function<RedisClient, RedisURI> {
  private final Field field;

  /** Throws if the field is gone, which stops start-up. */
  ClientUri(Class<?> clientClass) {
    try {
      field = clientClass.getDeclaredField("redisURI");
      field.setAccessible(true);
      var unused = field.getType().asSubclass(RedisURI.class);
    } catch (NoSuchFieldException | RuntimeException e) {
      throw new IllegalStateException(
          "Semel cannot read where the application's RedisClient leads in this release of Lettuce,"
              + " and so could not follow a failover. Set 'store' to the server's URL.",
          e);
    }
  }

  @Override
  public RedisURI apply(RedisClient client) {
    try {
      return (RedisURI) requireNonNull(field.get(client));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
