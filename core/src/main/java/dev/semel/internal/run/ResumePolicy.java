package dev.semel.internal.run;

import dev.semel.CommitException;
import dev.semel.RunCancelledException;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a route or an operation whose runs are resumed.
 *
 * @param failOn the names of the exception classes that end a run for good
 * @param maxResult the largest result of a step, and the largest arguments
 * @param delegates whether the run is a request that takes no steps, and only calls one resumable
 *     operation
 */
public record ResumePolicy(
    int maxResumes, Duration firstPause, List<String> failOn, long maxResult, boolean delegates) {
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** Null for any other {@code unknown-outcome}. */
  static @Nullable ResumePolicy of(Config config) {
    if (!isOn(config)) {
      return null;
    }
    if (config.isTopLevel()) {
      throw new SettingException(
          "'unknown-outcome' cannot be 'resume' or 'delegate' for everything, since a handler with"
              + " no steps would simply run again. Set it on each route, handler or operation that"
              + " has steps.");
    }
    return new ResumePolicy(
        config.get(Settings.MAX_RESUMES),
        config.get(Settings.RESUME_PAUSE),
        config.get(Settings.FAIL_ON),
        config.get(Settings.MAX_RESPONSE),
        config.is(Settings.UNKNOWN_OUTCOME, "delegate"));
  }

  public static boolean isOn(Config config) {
    return config.is(Settings.UNKNOWN_OUTCOME, "resume")
        || config.is(Settings.UNKNOWN_OUTCOME, "delegate");
  }

  /** Throws {@link SettingException} for settings that do not go with resuming, or need it. */
  public static void check(String name, Config config) {
    String word = "'" + config.get(Settings.UNKNOWN_OUTCOME) + "' on ";
    if (!isOn(config)) {
      if (config.isSetOnRoute(Settings.FAIL_ON)) {
        throw new SettingException(
            "'fail-on' on " + name + " has no effect unless 'unknown-outcome' is 'resume'.");
      }
    } else if (config.get(Settings.TRANSACTIONAL)) {
      throw new SettingException(
          word
              + name
              + " excludes 'transactional'. Set that to false there, and make the writes in"
              + " steps.inTransaction.");
    } else if (config.is(Settings.STORE_DOWN, "pass")) {
      throw new SettingException(
          word
              + name
              + " excludes 'store-down=pass', as steps need the store. Set that to 'reject'"
              + " there.");
    } else {
      config.get(Settings.FAIL_ON).forEach(ExceptionClasses::require);
    }
  }

  /** Subclasses count, and causes do not. Nor do Semel's own errors, whatever they extend. */
  public boolean endsRun(Throwable thrown) {
    return !(thrown instanceof MisuseException || thrown instanceof CommitException)
        && endsRun(thrown.getClass());
  }

  public boolean endsRun(Class<?> thrown) {
    return Stream.<Class<?>>iterate(thrown, Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> type == RunCancelledException.class || failOn.contains(type.getName()));
  }

  /** The pause before a node resumes a run that has had so many tries. Null if it has had all. */
  public @Nullable Duration pauseAfter(int tries) {
    if (tries >= maxResumes) {
      return null;
    }
    Duration longest = Collections.max(List.of(firstPause, LONGEST_PAUSE));
    return Collections.min(List.of(firstPause.multipliedBy(1L << Math.min(tries, 20)), longest));
  }
}
