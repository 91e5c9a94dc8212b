package dev.semel;

import dev.semel.internal.recovery.Search;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Picks unsettled runs. It is immutable: each method gives a filter with one more condition. Letter
 * case does not count in an endpoint or a cause.
 */
public final class RunFilter {
  private static final RunFilter ALL = new RunFilter(run -> true);

  private final Predicate<RecordStatus> condition;

  private RunFilter(Predicate<RecordStatus> condition) {
    this.condition = condition;
  }

  /** Every run. */
  public static RunFilter all() {
    return ALL;
  }

  /**
   * The runs that have this key, derived key, step key, reference or trace id, whoever their caller
   * is. With several between spaces or commas, the runs that have any of them.
   */
  public RunFilter matching(String text) {
    return and(new Search(text)::finds);
  }

  /** The runs whose endpoint, route or operation holds this text. */
  public RunFilter at(String endpoint) {
    return and(run -> holds(run.endpoint(), endpoint) || holds(run.route(), endpoint));
  }

  /** The runs that began at or after this time. */
  public RunFilter since(Instant time) {
    return and(run -> run.startedAt().filter(start -> !start.isBefore(time)).isPresent());
  }

  /** The runs that began before this time. */
  public RunFilter before(Instant time) {
    return and(run -> run.startedAt().filter(time::isAfter).isPresent());
  }

  /** The runs whose cause, or last exception's class, holds these words. */
  public RunFilter causedBy(String words) {
    return and(run -> holds(run.cause(), words) || holds(run.exception(), words));
  }

  /** Whether it picks this run. */
  public boolean picks(RecordStatus run) {
    return condition.test(run);
  }

  private RunFilter and(Predicate<RecordStatus> more) {
    return new RunFilter(condition.and(more));
  }

  private static boolean holds(Optional<String> text, String part) {
    return text.filter(
            whole -> whole.toLowerCase(Locale.ROOT).contains(part.strip().toLowerCase(Locale.ROOT)))
        .isPresent();
  }
}
