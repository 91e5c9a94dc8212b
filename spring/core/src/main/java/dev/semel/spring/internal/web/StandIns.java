package dev.semel.spring.internal.web;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.SettingException;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stops start-up if a handler takes an {@link Attempt} where nothing guards it, and counts the
 * requests that still get a stand-in.
 */
public final class StandIns {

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
                      !isGuarded(
                          mapped,
                          method ->
                              declared.of(mapped.handler(), method) != null
                                  || configured.find(method, pattern) != null))
              .sorted()
              .toList();
      if (!unguarded.isEmpty()) {
        throw new SettingException(
            "%s takes an Attempt, but nothing guards %s, so every duplicate would run. Put @Idempotent on it, or add its path to semel.paths and its HTTP methods to semel.methods. If it is meant to be unguarded, take an Optional<Attempt>."
                .formatted(mapped.handler(), unguarded));
      }
    }
  }

  /** Counts a request whose handler, mapped to that pattern, gets a stand-in. */
  public void count(@Nullable Object pattern) {
    engine.report(Decision.UNGUARDED, Objects.toString(pattern, "/**"), null);
  }

  /** A handler that names no methods gets them all, and one of them is the one that is meant. */
  private static boolean isGuarded(MappedHandler mapped, Predicate<String> guardsMethod) {
    List<String> writes = mapped.writes();
    return writes.stream().anyMatch(guardsMethod)
        && (mapped.methods().isEmpty() || writes.stream().allMatch(guardsMethod));
  }
}
