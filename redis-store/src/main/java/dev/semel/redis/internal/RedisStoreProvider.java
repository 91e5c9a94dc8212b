package dev.semel.redis.internal;

import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import dev.semel.store.StoreProvider;

/** Opens Redis URLs. */
public final class RedisStoreProvider implements StoreProvider {
  @Override
  public boolean accepts(String scheme) {
    return scheme.matches("rediss?(-sentinel|-cluster)?");
  }

  @Override
  public Store open(String url) {
    return RedisStore.open(url);
  }
}
