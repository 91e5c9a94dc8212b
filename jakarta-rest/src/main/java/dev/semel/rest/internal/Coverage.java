package dev.semel.rest.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.RequestView;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.Routes;
import dev.semel.internal.run.ResumePolicy;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.rest.Idempotent;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Says which route guards a resource method, and refuses what cannot be guarded. */
final class Coverage {
  private static final Set<String> WRITES = Set.of("POST", "PUT", "PATCH", "DELETE");

  private final Map<Handler, Optional<Route>> declared = new ConcurrentHashMap<>();
  private final Config config;
  private final Routes routes;
  private final Engine engine;

  /** Throws {@link SettingException} unless the settings can be kept for all these handlers. */
  Coverage(Config config, Engine engine, Collection<Handler> handlers) {
    this.config = config;
    this.engine = engine;
    routes = new Routes(config);
    routes.all().forEach(Coverage::refuseIfTransactional);
    handlers.forEach(this::check);
    routes.check(engine, declared.values().stream().flatMap(Optional::stream).toList());
    requireHandlers(config, handlers);
    config.routes().values().forEach(route -> requireHandlers(route, handlers));
  }

  /** Null if the request is not guarded. A sub-resource may be unknown until its first request. */
  @Nullable Route routeOf(Handler handler, RequestView request) {
    if (handler.type() == OperatorsResource.class) {
      return null;
    }
    Route route = declaredBy(handler).orElseGet(() -> byPath(handler, request));
    if (route != null) {
      requireGuardable(handler, route);
    }
    return route;
  }

  /** Quarkus decodes a slash within a segment, after which the path has one segment too many. */
  private @Nullable Route byPath(Handler handler, RequestView request) {
    Route route = routes.find(request);
    String template = handler.template();
    return route == null
            && template != null
            && request.uri().toUpperCase(Locale.ROOT).contains("%2F")
        ? routes.find(request.method(), PathPattern.split(template))
        : route;
  }

  private void check(Handler handler) {
    Route own = declaredBy(handler).orElse(null);
    String verb = handler.verb();
    String template = handler.template();
    if (own != null) {
      requireGuardable(handler, own);
    } else if (verb != null && template != null) {
      Route route = routes.find(verb, PathPattern.split(template));
      if (route != null) {
        requireGuardable(handler, route);
      } else if (handler.takesAttempt() && !isPartlyGuarded(handler, verb, template)) {
        throw new SettingException(
            handler.name()
                + " takes an Attempt, but nothing guards it. Add @Idempotent, or name it in 'paths'"
                + " and 'methods'.");
      }
    }
  }

  /** A pattern may pick out some values of a template's variable. */
  private boolean isPartlyGuarded(Handler handler, String verb, String template) {
    return template.contains("{")
        && routes.all().stream()
            .filter(route -> route.methods().contains(verb) && !route.name().contains("*"))
            .anyMatch(route -> mayReach(PathPattern.parse(route.name()), handler));
  }

  private Optional<Route> declaredBy(Handler handler) {
    return declared.computeIfAbsent(
        handler,
        unused -> {
          try {
            return Optional.ofNullable(readAnnotations(handler));
          } catch (IllegalArgumentException e) {
            throw new SettingException(
                "@Idempotent on " + handler.name() + ": " + e.getMessage(), e);
          }
        });
  }

  private @Nullable Route readAnnotations(Handler handler) {
    Optional<Idempotent> onClass = Handler.find(Idempotent.class, handler.type());
    Optional<Idempotent> onMethod =
        Handler.find(Idempotent.class, handler.type(), handler.method());
    String verb = requireNonNullElse(handler.verb(), "");
    if (onMethod.isPresent() && !WRITES.contains(verb)) {
      throw new SettingException(
          "it takes no POST, PUT, PATCH or DELETE, so there is nothing to guard");
    }
    if (onClass.isEmpty() && onMethod.isEmpty()) {
      return null;
    }
    Config own = config.child();
    onClass.ifPresent(annotation -> apply(annotation, own));
    if (onClass.isPresent() && own.isSetHere(Settings.UNKNOWN_OUTCOME) && ResumePolicy.isOn(own)) {
      throw new SettingException(
          "'resume' cannot be set on a class, since a method with no steps would simply run again."
              + " Set it on each method that has steps.");
    }
    if (onMethod.isPresent()) {
      apply(onMethod.get(), own);
      own.set(Settings.METHODS, verb);
    }
    if (!own.get(Settings.METHODS).contains(verb)) {
      return null;
    }
    Route route = Route.ofHandler(requireNonNullElse(handler.template(), handler.name()), own);
    refuseIfTransactional(route);
    route.check(engine);
    return route;
  }

  private static void apply(Idempotent annotation, Config config) {
    for (String setting : annotation.value()) {
      String[] parts = setting.split("=", 2);
      if (parts.length < 2) {
        throw new SettingException("write '" + setting + "' as name=value");
      }
      config.set(parts[0], parts[1].strip());
    }
    if (config.isSetHere(Settings.PATHS) || config.isSetHere(Settings.EXCLUDE_PATHS)) {
      throw new SettingException("it guards its method on every path, so it takes no paths");
    }
  }

  private static void requireGuardable(Handler handler, Route route) {
    if (handler.obstacle() != null) {
      throw new SettingException(
          "Semel cannot guard "
              + handler.name()
              + ", because "
              + handler.obstacle()
              + ". To leave it unguarded, list it in 'exclude-paths', with no @Idempotent.");
    }
    if (handler.onEventLoop() && route.resumes()) {
      throw new SettingException(
          handler.name()
              + " runs on an event loop, which its steps would block. Annotate it with @Blocking.");
    }
  }

  private static void refuseIfTransactional(Route route) {
    if (route.isTransactional()) {
      throw new SettingException(
          "'transactional' on "
              + route.name()
              + " cannot be used with Jakarta REST. Turn it off, and use"
              + " unknown-outcome=resume with a step in a transaction.");
    }
  }

  /** A pattern that starts with the base path, as a servlet filter's would, guards nothing. */
  private static void requireHandlers(Config config, Collection<Handler> handlers) {
    if (!config.isSetHere(Settings.PATHS)) {
      return;
    }
    for (PathPattern pattern : config.get(Settings.PATHS)) {
      if (handlers.stream().noneMatch(handler -> mayReach(pattern, handler))) {
        throw new SettingException(
            "The path "
                + pattern.text()
                + " matches no resource method. Write it as @Path does, without the application's"
                + " base path.");
      }
    }
  }

  private static boolean mayReach(PathPattern pattern, Handler handler) {
    if (handler.template() == null) {
      return false;
    }
    List<String> wanted = pattern.segments();
    List<String> offered = PathPattern.split(handler.template());
    for (int i = 0; i < Math.min(wanted.size(), offered.size()); i++) {
      // A variable with a regular expression may take any number of segments.
      if (wanted.get(i).equals("**") || offered.get(i).matches(".*\\{.*:.*")) {
        return true;
      }
      if (!wanted.get(i).equals(offered.get(i))
          && !(wanted.get(i) + offered.get(i)).matches(".*[*{].*")) {
        return false;
      }
    }
    return wanted.size() == offered.size()
        || (wanted.size() > offered.size()
            && (handler.verb() == null || wanted.get(offered.size()).equals("**")));
  }
}
