package dev.semel.spring.internal.web;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.servlet.internal.Guard;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.servlet.HandlerMapping;

/** Shows up the handlers that take an {@link Attempt} where nothing guards them. */
final class StandIns {
  private static final Logger log = LoggerFactory.getLogger(StandIns.class);

  private final Engine engine;

  /** The servlet's path comes before each handler's. */
  StandIns(Mappings mappings, DeclaredRoutes declared, Guard guard, String servletPath) {
    engine = guard.engine();
    mappings.forEachHandler(
        (info, handler) -> {
          if (Stream.of(handler.getMethodParameters())
              .noneMatch(parameter -> parameter.getParameterType() == Attempt.class)) {
            return;
          }
          List<String> unguarded =
              info.getPatternValues().stream()
                  .filter(
                      pattern ->
                          DeclaredRoutes.writesOf(info).stream()
                              .noneMatch(
                                  method ->
                                      declared.of(handler, method) != null
                                          || guard.configuredRoute(
                                                  method, servletPath + "/" + pattern)
                                              != null))
                  .sorted()
                  .toList();
          if (!unguarded.isEmpty()) {
            log.warn(
                "{} takes an Attempt, but nothing guards {}. It gets a stand-in, and every"
                    + " duplicate runs. Put @Idempotent on it, or add its path to semel.paths.",
                handler,
                unguarded);
          }
        });
  }

  /** Counts a request whose handler gets a stand-in. */
  void count(HttpServletRequest request) {
    Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
    engine.report(Decision.UNGUARDED, Objects.toString(pattern, "/**"), null);
  }
}
