package dev.semel.servlet;

import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * The objects given to a builder. Each takes the place of the setting that names a class or URL.
 */
final class Hooks {
  @Nullable Store store;
  @Nullable CallerResolver callerResolver;
  @Nullable ProblemWriter problemWriter;
  @Nullable Reconciler reconciler;
  @Nullable Listener listener;

  /** Makes the hooks that were named by class. */
  void fillFrom(Config config) {
    callerResolver =
        callerResolver != null
            ? callerResolver
            : config.hook(Settings.CALLER_RESOLVER, CallerResolver.class);
    problemWriter =
        problemWriter != null
            ? problemWriter
            : config.hook(Settings.PROBLEM_WRITER, ProblemWriter.class);
    reconciler =
        reconciler != null ? reconciler : config.hook(Settings.RECONCILER, Reconciler.class);
    listener = listener != null ? listener : config.hook(Settings.LISTENER, Listener.class);
  }
}
