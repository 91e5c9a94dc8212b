package dev.semel.spring.internal.web;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.Route;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.AnnotationSettings;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;

/** The routes that handlers declare with {@code @Idempotent}, read and checked at start-up. */
final class DeclaredRoutes {
  private static final List<String> WRITES = List.of("POST", "PUT", "PATCH", "DELETE");

  private final Map<MethodClassKey, Route> byHandler = new HashMap<>();
  private final Map<String, Route> byMethodAndPath = new HashMap<>();
  private final Set<String> methods = new HashSet<>();
  private final List<HandlerMethod> guarded = new ArrayList<>();
  private final Handlers handlers;

  DeclaredRoutes(Handlers handlers, Config config, Engine engine, Environment environment) {
    this.handlers = handlers;
    // First the properties alone, so that no annotation is blamed for what it inherits.
    Route.checkDefaults(config, engine);
    handlers
        .mappings()
        .forEachHandler(
            (info, handler) -> {
              try {
                Route route = declared(info, handler, config, environment);
                if (route != null) {
                  route.check(engine);
                  add(info, handler, route);
                }
              } catch (IllegalArgumentException e) {
                throw new SettingException("@Idempotent on " + handler + ": " + e.getMessage(), e);
              }
            });
  }

  Collection<Route> all() {
    return byHandler.values();
  }

  /** The handlers that are guarded by an annotation. */
  List<HandlerMethod> guarded() {
    return guarded;
  }

  @Nullable Route of(HandlerMethod handler, String method) {
    Route route = byHandler.get(keyOf(handler));
    return route != null && route.methods().contains(method) ? route : null;
  }

  @Nullable Route find(HttpServletRequest request) {
    Handlers.Match match = methods.contains(request.getMethod()) ? handlers.find(request) : null;
    HandlerMethod handler = match == null ? null : match.handler();
    return handler == null ? null : of(handler, request.getMethod());
  }

  /** By a path as OpenAPI writes it. */
  @Nullable Route find(String method, String template) {
    return byMethodAndPath.get(method + template);
  }

  private void add(RequestMappingInfo info, HandlerMethod handler, Route route) {
    byHandler.put(keyOf(handler), route);
    for (String method : writesOf(info)) {
      if (route.methods().contains(method)) {
        methods.add(method);
        guarded.add(handler);
        info.getPatternValues()
            .forEach(
                pattern ->
                    byMethodAndPath.put(
                        method + pattern.replaceAll("\\{(\\w+):[^/]*}", "{$1}"), route));
      }
    }
  }

  private static @Nullable Route declared(
      RequestMappingInfo info, HandlerMethod handler, Config inherited, Environment environment) {
    Idempotent onClass =
        AnnotatedElementUtils.findMergedAnnotation(handler.getBeanType(), Idempotent.class);
    Idempotent onMethod = handler.getMethodAnnotation(Idempotent.class);
    List<String> writes = writesOf(info);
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
    }
    if (onMethod != null) {
      config.set(Settings.METHODS, String.join(",", writes));
      AnnotationSettings.of(onMethod, environment).forEach(config::set);
    }
    return Route.ofHandler(String.join(",", new TreeSet<>(info.getPatternValues())), config);
  }

  static List<String> writesOf(RequestMappingInfo info) {
    Set<RequestMethod> mapped = info.getMethodsCondition().getMethods();
    return WRITES.stream()
        .filter(method -> mapped.isEmpty() || mapped.contains(RequestMethod.valueOf(method)))
        .toList();
  }

  private static MethodClassKey keyOf(HandlerMethod handler) {
    return new MethodClassKey(handler.getMethod(), handler.getBeanType());
  }
}
