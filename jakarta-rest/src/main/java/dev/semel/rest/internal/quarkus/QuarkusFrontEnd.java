package dev.semel.rest.internal.quarkus;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.Listener;
import dev.semel.internal.settings.SettingException;
import dev.semel.rest.RestCallerResolver;
import dev.semel.rest.RestProblemWriter;
import dev.semel.rest.RestReconciler;
import dev.semel.rest.internal.Guard;
import dev.semel.rest.internal.Handler;
import dev.semel.rest.internal.Hooks;
import dev.semel.rest.internal.OnCall;
import dev.semel.rest.internal.Passage;
import dev.semel.store.Store;
import io.quarkus.arc.Arc;
import io.quarkus.arc.Unremovable;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jspecify.annotations.Nullable;

/** Ties the guard to the life of a Quarkus application. */
@Singleton
@Unremovable
public final class QuarkusFrontEnd {
  private final List<Handler> handlers = new CopyOnWriteArrayList<>();
  private final WatchedMethods watched;
  private volatile @Nullable Guard guard;

  QuarkusFrontEnd(WatchedMethods watched) {
    this.watched = watched;
  }

  /** Quarkus calls this before its configuration for run time can be read. */
  static void attach(ResourceInfo method, FeatureContext context) {
    QuarkusFrontEnd frontEnd = Arc.container().instance(QuarkusFrontEnd.class).get();
    Handler handler = QuarkusHandlers.describe(method);
    frontEnd.handlers.add(handler);
    if (handler.verb() != null && !Set.of("GET", "HEAD", "OPTIONS").contains(handler.verb())) {
      context.register(
          new InnerFilter(frontEnd, handler, frontEnd.watched.includes(handler)), Guard.INNERMOST);
      context.register(new OuterFilter(), 1);
    }
  }

  Guard guard() {
    return requireNonNull(guard, "Semel has not started");
  }

  void start(
      @Observes Startup event,
      OnCall checkedAtStartUp,
      Instance<Store> store,
      Instance<RestCallerResolver> callerResolver,
      Instance<RestProblemWriter> problemWriter,
      Instance<RestReconciler> reconciler,
      Instance<Listener> listeners) {
    if (handlers.isEmpty()) {
      throw new SettingException(
          "Semel has found no resource method of Quarkus REST, and would guard nothing. It needs"
              + " the extension quarkus-rest.");
    }
    var hooks = new Hooks();
    hooks.store = beanOf(store);
    hooks.callerResolver = beanOf(callerResolver);
    hooks.problemWriter = beanOf(problemWriter);
    hooks.reconciler = beanOf(reconciler);
    listeners.forEach(hooks.listeners::add);
    var source = ConfigProvider.getConfig();
    String name = source.getOptionalValue("quarkus.application.name", String.class).orElse("");
    guard = new Guard(QuarkusSettings.read(source), hooks, name, handlers);
  }

  void stop(@Observes Shutdown event) {
    Guard open = guard;
    if (open != null) {
      open.close();
    }
  }

  @Produces
  @Singleton
  OnCall onCall() {
    return QuarkusSettings.onCall(ConfigProvider.getConfig(), this::guard);
  }

  @Produces
  @RequestScoped
  @Unremovable
  Attempt attempt() {
    return Passage.attemptOf(CurrentRequestManager.get().getContainerRequestContext());
  }

  private static <T> @Nullable T beanOf(Instance<T> beans) {
    return beans.isUnsatisfied() ? null : beans.get();
  }
}
