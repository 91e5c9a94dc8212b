package dev.semel.store;

import java.util.ServiceLoader;

/** Opens stores for the {@code store} setting. Found through {@link ServiceLoader}. */
public interface StoreProvider {
  /** Whether this provider opens URLs of a scheme, which is given in lower case. */
  boolean accepts(String scheme);

  /**
   * Opens a store, without waiting for its server.
   *
   * @throws IllegalArgumentException if the URL is wrong; the message must hold no password
   */
  Store open(String url);
}
