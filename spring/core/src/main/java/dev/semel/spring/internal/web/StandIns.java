package dev.semel.spring.internal.web;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows up the handlers that take an {@link Attempt} where nothing guards them. */
public final class StandIns {
  private static final Logger log = LoggerFactory.getLogger(StandIns.class);

  private final Engine engine;

  public StandIns(
      List<MappedHandler> handlers,
      DeclaredRoutes declared,
      ConfiguredRoutes configured,
      Engine engine) {
    this.engine = engine;
    for (MappedHandler mapped : handlers) {
      if (Stream.of(mapped.handler().getMethodParameters())
          .noneMatch(parameter -> parameter.getParameterType() == Attempt.class)) {
        continue;
      }
      List<String> unguarded =
          mapped.patterns().stream()
              .filter(
                  pattern ->
                      mapped.writes().stream()
                          .noneMatch(
                              method ->
                                  declared.of(mapped.handler(), method) != null
                                      || configured.find(method, pattern) != null))
              .sorted()
              .toList();
      if (!unguarded.isEmpty()) {
        log.warn(
            "{} takes an Attempt, but nothing guards {}. It gets a stand-in, and every"
                + " duplicate runs. Put @Idempotent on it, or add its path to semel.paths.",
            mapped.handler(),
            unguarded);
      }
    }
  }

  /** Counts a request whose handler, mapped to that pattern, gets a stand-in. */
  public void count(@Nullable Object pattern) {
    engine.report(Decision.UNGUARDED, Objects.toString(pattern, "/**"), null);
  }
}
