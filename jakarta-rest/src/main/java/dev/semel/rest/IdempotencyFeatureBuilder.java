package dev.semel.rest;

import static java.util.Objects.requireNonNull;

import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.rest.internal.Hooks;
import dev.semel.store.Store;
import jakarta.ws.rs.core.SecurityContext;
import java.util.function.Predicate;

/**
 * Builds an {@link IdempotencyFeature}. A bad value throws {@link IllegalArgumentException} at
 * once, naming a good one.
 */
public final class IdempotencyFeatureBuilder {
  private final Config config = new Config();
  private final Hooks hooks = new Hooks();

  IdempotencyFeatureBuilder() {}

  /** Any setting by its name, such as {@code lease} or {@code routes.pay.paths}. */
  public IdempotencyFeatureBuilder set(String name, String value) {
    config.set(name, value);
    return this;
  }

  /** The URL of the store, which the feature opens and closes. Default: {@code memory}. */
  public IdempotencyFeatureBuilder store(String url) {
    hooks.store = null;
    return set(Settings.STORE.name(), url);
  }

  /** A store that the application has opened, and will close. */
  public IdempotencyFeatureBuilder store(Store store) {
    hooks.store = requireNonNull(store);
    return this;
  }

  /** Replaces the rule that says who a request's caller is. */
  public IdempotencyFeatureBuilder callerResolver(RestCallerResolver resolver) {
    hooks.callerResolver = requireNonNull(resolver);
    return this;
  }

  /** Writes refusals. Default: as RFC 9457 documents. */
  public IdempotencyFeatureBuilder problemWriter(RestProblemWriter writer) {
    hooks.problemWriter = requireNonNull(writer);
    return this;
  }

  /** Finds out what a lost run did. Default: none. */
  public IdempotencyFeatureBuilder reconciler(RestReconciler reconciler) {
    hooks.reconciler = requireNonNull(reconciler);
    return this;
  }

  /** Adds a listener, which hears of each decision and store call. */
  public IdempotencyFeatureBuilder listener(Listener listener) {
    hooks.listeners.add(requireNonNull(listener));
    return this;
  }

  /** Serves the operators' page and its API at {@code semel/}, to the users who pass this test. */
  public IdempotencyFeatureBuilder operators(Predicate<SecurityContext> mayUse) {
    hooks.operators = requireNonNull(mayUse);
    return this;
  }

  /** Whether the operators' page refuses all changes. Default: false. */
  public IdempotencyFeatureBuilder operatorsReadOnly(boolean readOnly) {
    hooks.operatorsOnlyRead = readOnly;
    return this;
  }

  /** Makes the feature. Settings that contradict each other stop the application's start-up. */
  public IdempotencyFeature build() {
    return new IdempotencyFeature(config, hooks);
  }
}
