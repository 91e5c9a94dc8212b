package dev.semel.rest.internal;

import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.rest.RestCallerResolver;
import dev.semel.rest.RestProblemWriter;
import dev.semel.rest.RestReconciler;
import dev.semel.store.Store;
import jakarta.ws.rs.core.SecurityContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The application's objects. Each takes the place of the setting that names a class or URL. */
public final class Hooks {
  public final List<Listener> listeners = new ArrayList<>();
  public @Nullable Store store;
  public @Nullable RestCallerResolver callerResolver;
  public @Nullable RestProblemWriter problemWriter;
  public @Nullable RestReconciler reconciler;

  public @Nullable Predicate<SecurityContext> operators;
  public boolean operatorsOnlyRead;

  /** A copy that also has the hooks that the settings name by class. */
  Hooks filledFrom(Config config) {
    var all = new Hooks();
    all.store = store;
    all.callerResolver =
        callerResolver != null
            ? callerResolver
            : config.hook(Settings.CALLER_RESOLVER, RestCallerResolver.class);
    all.problemWriter =
        problemWriter != null
            ? problemWriter
            : config.hook(Settings.PROBLEM_WRITER, RestProblemWriter.class);
    all.reconciler =
        reconciler != null ? reconciler : config.hook(Settings.RECONCILER, RestReconciler.class);
    all.listeners.addAll(listeners);
    Listener named = config.hook(Settings.LISTENER, Listener.class);
    if (named != null) {
      all.listeners.add(named);
    }
    return all;
  }
}
