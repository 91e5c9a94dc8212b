package dev.semel.redis.internal;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisURI;
import java.util.List;
import java.util.function.Supplier;

/**
 * A client that has no address of its own, and a fixed list of servers of which one is the primary.
 * This is Spring's static master/replica configuration.
 */
public record ListedNodes(Supplier<? extends AbstractRedisClient> client, List<RedisURI> nodes)
    implements Supplier<AbstractRedisClient> {
  /** Follows {@code redis} in the URL that the starter makes for such a list. */
  public static final String URL_KIND = "-listed";

  @Override
  public AbstractRedisClient get() {
    return client.get();
  }
}
