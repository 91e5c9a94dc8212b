package dev.semel.spring.internal.web;

import dev.semel.internal.http.Route;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.checks.GuardedHandlers;
import dev.semel.spring.internal.settings.AnnotationSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.web.method.HandlerMethod;

/** The routes that handlers declare with {@code @Idempotent}, read and checked at start-up. */
public final class DeclaredRoutes {
  private final Map<MethodClassKey, Route> byHandler = new HashMap<>();
  private final Map<String, Route> byMethodAndPath = new HashMap<>();
  private final Set<String> methods = new HashSet<>();
  private final List<GuardedHandlers.Handler> guarded = new ArrayList<>();

  /** The check throws {@link SettingException} for a route whose settings cannot be kept. */
  public DeclaredRoutes(
      List<MappedHandler> handlers, Config config, Environment environment, Consumer<Route> check) {
    for (MappedHandler mapped : handlers) {
      try {
        Route route = declared(mapped, config, environment);
        if (route != null) {
          check.accept(route);
          add(mapped, route);
        }
      } catch (IllegalArgumentException e) {
        throw new SettingException("@Idempotent on " + mapped.handler() + ": " + e.getMessage(), e);
      }
    }
  }

  public Collection<Route> all() {
    return byHandler.values();
  }

  /** The handlers that are guarded by an annotation. */
  public List<GuardedHandlers.Handler> guarded() {
    return guarded;
  }

  /** Whether any handler declares a route for this HTTP method. */
  public boolean covers(String method) {
    return methods.contains(method);
  }

  public @Nullable Route of(HandlerMethod handler, String method) {
    Route route = byHandler.get(keyOf(handler));
    return route != null && route.methods().contains(method) ? route : null;
  }

  /** By a path as OpenAPI writes it. */
  @Nullable Route find(String method, String template) {
    return byMethodAndPath.get(method + template);
  }

  private void add(MappedHandler mapped, Route route) {
    HandlerMethod handler = mapped.handler();
    byHandler.put(keyOf(handler), route);
    for (String method : mapped.writes()) {
      if (route.methods().contains(method)) {
        methods.add(method);
        guarded.add(new GuardedHandlers.Handler(handler.getBeanType(), handler.getMethod()));
        mapped
            .patterns()
            .forEach(
                pattern ->
                    byMethodAndPath.put(
                        method + pattern.replaceAll("\\{(\\w+):[^/]*}", "{$1}"), route));
      }
    }
  }

  private static @Nullable Route declared(
      MappedHandler mapped, Config inherited, Environment environment) {
    HandlerMethod handler = mapped.handler();
    Idempotent onClass =
        AnnotatedElementUtils.findMergedAnnotation(handler.getBeanType(), Idempotent.class);
    Idempotent onMethod = handler.getMethodAnnotation(Idempotent.class);
    List<String> writes = mapped.writes();
    if (onMethod != null && writes.isEmpty()) {
      throw new SettingException(
          "it takes no POST, PUT, PATCH or DELETE, so there is nothing to guard");
    }
    if (writes.isEmpty() || (onClass == null && onMethod == null)) {
      return null;
    }
    Config config = inherited.child();
    if (onClass != null) {
      AnnotationSettings.of(onClass, environment).forEach(config::set);
      if (ResumePolicy.isOn(config)) {
        throw new SettingException(
            "'resume' cannot be set on a class, since a handler with no steps would simply run"
                + " again. Set it on each method that has steps.");
      }
    }
    if (onMethod != null) {
      config.set(Settings.METHODS, String.join(",", writes));
      AnnotationSettings.of(onMethod, environment).forEach(config::set);
    }
    return Route.ofHandler(String.join(",", new TreeSet<>(mapped.patterns())), config);
  }

  private static MethodClassKey keyOf(HandlerMethod handler) {
    return new MethodClassKey(handler.getMethod(), handler.getBeanType());
  }
}
