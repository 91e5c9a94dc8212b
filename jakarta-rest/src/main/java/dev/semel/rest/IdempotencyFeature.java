package dev.semel.rest;

import dev.semel.Attempt;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.rest.internal.Hooks;
import dev.semel.rest.internal.Passage;
import dev.semel.rest.internal.jersey.JerseyFrontEnd;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import java.util.Optional;

/**
 * Runs a resource method at most once for one caller and one key, and gives each retry the first
 * response or the reason that it cannot. It opens its store when the application starts, and closes
 * it when the application stops.
 *
 * <pre>{@code
 * resourceConfig.register(IdempotencyFeature.builder().store("redis://localhost:6379").build());
 * }</pre>
 *
 * <p>This is for Jersey. Quarkus needs no registration.
 */
public final class IdempotencyFeature implements Feature {
  private final Config config;
  private final Hooks hooks;

  IdempotencyFeature(Config config, Hooks hooks) {
    this.config = config;
    this.hooks = hooks;
  }

  /** Starts with the default settings. */
  public static IdempotencyFeatureBuilder builder() {
    return new IdempotencyFeatureBuilder();
  }

  /** The run that a request is part of. Empty if the request is not guarded, or has no key. */
  public static Optional<Attempt> attempt(ContainerRequestContext request) {
    return Optional.ofNullable(Passage.of(request)).map(Passage::attempt);
  }

  /**
   * Called by the runtime.
   *
   * @throws IllegalArgumentException if the runtime is not Jersey
   */
  @Override
  public boolean configure(FeatureContext context) {
    if (!context.getClass().getName().startsWith("org.glassfish.jersey.")) {
      throw new SettingException(
          "IdempotencyFeature works on Jersey. On Quarkus, remove it and set semel.* in the"
              + " configuration. On another runtime, use the servlet filter IdempotencyFilter.");
    }
    JerseyFrontEnd.register(context, config, hooks);
    return true;
  }
}
