package dev.semel.internal.http;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the route that guards a request. */
public final class Routes {
  private static final Logger log = LoggerFactory.getLogger(Routes.class);

  private final List<Route> routes = new ArrayList<>();
  private final Set<String> methods = new HashSet<>();

  public Routes(Config config) {
    config
        .routes()
        .forEach(
            (name, route) -> {
              if (!route.isSetHere(Settings.PATHS) || route.get(Settings.PATHS).isEmpty()) {
                throw new SettingException(
                    "Route '" + name + "' has no paths. Set 'routes." + name + ".paths'.");
              }
              route.get(Settings.PATHS).forEach(pattern -> addNamed(new Route(pattern, route)));
            });
    config.get(Settings.PATHS).forEach(pattern -> routes.add(new Route(pattern, config)));
    // The sort is stable, so a named route stays ahead of the same pattern in 'paths'.
    routes.sort(Comparator.comparing(route -> route.pattern, PathPattern.MOST_SPECIFIC_FIRST));
    routes.forEach(route -> methods.addAll(route.methods));
    logHashing(routes);
  }

  /**
   * Throws {@link SettingException} if the engine cannot keep a route's settings, and logs what may
   * surprise in these routes and in those that handlers declare.
   */
  public void check(Engine engine, Collection<Route> declared) {
    routes.forEach(route -> route.check(engine));
    logHashing(declared);
    requireOwnIds(Stream.concat(routes.stream(), declared.stream()).toList());
  }

  public static void logHashing(Collection<Route> routes) {
    List<String> hashed =
        routes.stream()
            .filter(route -> route.hashesMissingKey && route.methods.contains("POST"))
            .map(route -> route.pattern.text())
            .toList();
    if (!hashed.isEmpty()) {
      log.info(
          "A POST with no key is hashed on {}, so its repeat within hash-window is not run. Put"
              + " routes whose repeats are meant, such as search and sign-in, in exclude-paths.",
          hashed);
    }
  }

  /** Stops start-up if one sender's id could be taken for the same id of another sender. */
  private static void requireOwnIds(Collection<Route> routes) {
    List<String> sharing =
        routes.stream().filter(Route::sharesSendersIds).map(Route::name).distinct().toList();
    if (sharing.size() > 1) {
      throw new SettingException(
          "The routes "
              + sharing
              + " share their ids, so an id that came to one would be a duplicate on the others."
              + " Give each its own 'key-space'. If they are meant to share, give all the same"
              + " one.");
    }
  }

  public List<Route> all() {
    return Collections.unmodifiableList(routes);
  }

  public @Nullable Route find(RequestView request) {
    String method = request.method();
    return methods.contains(method) ? find(method, PathPattern.split(request.path())) : null;
  }

  public @Nullable Route find(String method, List<String> path) {
    PathPattern winner = null;
    for (Route route : routes) {
      // Once a pattern has won, only a route with the same pattern may take another method.
      if (winner == null
          ? route.pattern.matches(path)
          : route.pattern.segments().equals(winner.segments())) {
        if (route.methods.contains(method)) {
          return route.excludes(path) ? null : route;
        }
        // A route for other methods alone, such as DELETE, is not meant to leave POST unguarded.
        if (route.methods.contains("POST") || route.methods.contains("PATCH")) {
          winner = route.pattern;
        }
      }
    }
    return null;
  }

  private void addNamed(Route added) {
    for (Route route : routes) {
      if (route.pattern.segments().equals(added.pattern.segments())
          && !Collections.disjoint(route.methods, added.methods)) {
        throw new SettingException(
            "Two routes guard " + added.pattern.text() + " for the same method. Merge them.");
      }
    }
    routes.add(added);
  }
}
