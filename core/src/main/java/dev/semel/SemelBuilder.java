package dev.semel;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link Semel}. A bad value throws {@link IllegalArgumentException} at once, naming a
 * good one.
 */
public final class SemelBuilder {
  private final Config config = new Config();
  private @Nullable Store store;
  private @Nullable Listener listener;
  private @Nullable ObjectMapper mapper;
  private @Nullable ResumeContext resumeContext;

  SemelBuilder() {}

  /** Any setting by name, such as {@code namespace} or {@code retention}. Operations inherit it. */
  public SemelBuilder set(String name, String value) {
    config.set(name, value);
    return this;
  }

  /** The URL of the store, which Semel opens and closes. Default: {@code memory}. */
  public SemelBuilder store(String url) {
    store = null;
    return set(Settings.STORE.name(), url);
  }

  /** A store that the application has opened, and will close. */
  public SemelBuilder store(Store store) {
    this.store = requireNonNull(store);
    return this;
  }

  /** Hears of each decision and store call. Default: none. */
  public SemelBuilder listener(Listener listener) {
    this.listener = requireNonNull(listener);
    return this;
  }

  /**
   * Writes and reads results. Default: one with the Jackson modules on the class path, that skips
   * unknown members.
   */
  public SemelBuilder objectMapper(ObjectMapper mapper) {
    this.mapper = requireNonNull(mapper);
    return this;
  }

  /** Carries the tenant, or other thread-local state, to resumed runs. Default: none. */
  public SemelBuilder resumeContext(ResumeContext resumeContext) {
    this.resumeContext = requireNonNull(resumeContext);
    return this;
  }

  /**
   * Opens the store. One that is down does not stop this.
   *
   * @throws IllegalArgumentException if the store's artifact is missing, or it refuses its password
   */
  public Semel build() {
    var engine =
        new Engine(
            config,
            store,
            listener != null ? listener : config.hook(Settings.LISTENER, Listener.class));
    return new Operations(
        config, engine, Operations.Application.of(mapper, resumeContext), engine::close);
  }
}
