package dev.semel.spring.internal.web;

import dev.semel.internal.http.Route;
import org.jspecify.annotations.Nullable;

/** The routes that the settings give. */
public interface ConfiguredRoutes {
  /** The path may be a template such as <code>/orders/{id}</code>. */
  @Nullable Route find(String method, String path);
}
