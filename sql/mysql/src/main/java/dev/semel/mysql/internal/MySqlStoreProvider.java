package dev.semel.mysql.internal;

import dev.semel.store.Store;
import dev.semel.store.StoreProvider;

/** Opens {@code jdbc:mysql://} and {@code jdbc:mariadb://} URLs. */
public final class MySqlStoreProvider implements StoreProvider {
  public MySqlStoreProvider() {}

  @Override
  public boolean accepts(String scheme) {
    return scheme.equals("jdbc:mysql") || scheme.equals("jdbc:mariadb");
  }

  @Override
  public Store open(String url) {
    return MySqlDialect.open(url);
  }
}
