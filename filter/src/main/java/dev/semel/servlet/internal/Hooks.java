package dev.semel.servlet.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.CallerResolver;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.Reconciler;
import dev.semel.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * The objects given to a builder. Each takes the place of the setting that names a class or URL.
 */
public final class Hooks {
  public @Nullable Store store;
  public @Nullable CallerResolver callerResolver;
  public @Nullable ProblemWriter problemWriter;
  public @Nullable Reconciler reconciler;
  public @Nullable Listener listener;

  public Framework framework = Framework.NONE;

  public ProblemWriter problemWriter() {
    return requireNonNullElse(problemWriter, ProblemWriter.json());
  }

  /** Makes the hooks that were named by class. */
  public void fillFrom(Config config) {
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
