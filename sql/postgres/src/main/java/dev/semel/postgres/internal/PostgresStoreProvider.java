package dev.semel.postgres.internal;

import dev.semel.store.Store;
import dev.semel.store.StoreProvider;

/** Opens {@code jdbc:postgresql://} URLs. */
public final class PostgresStoreProvider implements StoreProvider {
  public PostgresStoreProvider() {}

  @Override
  public boolean accepts(String scheme) {
    return scheme.equals("jdbc:postgresql");
  }

  @Override
  public Store open(String url) {
    return PostgresDialect.open(url);
  }
}
