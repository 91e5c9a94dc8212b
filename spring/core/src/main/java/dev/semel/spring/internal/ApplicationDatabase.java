package dev.semel.spring.internal;

import dev.semel.store.Store;

/** The application's own database, as {@code semel-spring-jdbc} finds it. */
public interface ApplicationDatabase {
  /** Opens the store that suits it. */
  Store openStore(boolean createSchema);
}
