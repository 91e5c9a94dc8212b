package dev.semel.rig;

import java.util.List;

/**
 * The two tiers of tests. A plain {@code mvn verify} runs those with the tag {@link #QUICK}, and
 * needs nothing but a JDK. {@code -Dall} runs every test.
 */
public final class Tier {
  public static final String QUICK = "quick";

  private Tier() {}

  /** Also true for a test that is started outside Maven. */
  public static boolean isAll() {
    return !"false".equals(System.getProperty("all"));
  }

  /** The choices of a parameterized test, of which the quick tier takes only the first. */
  public static <T> List<T> choose(List<T> choices) {
    return isAll() ? choices : choices.subList(0, 1);
  }

  /** Keeps a quick test from passing only on machines that happen to have a program. */
  static void requireAllFor(String program) {
    if (!isAll() && !program.startsWith(System.getProperty("java.home"))) {
      throw new IllegalStateException("A test with the tag 'quick' must not start " + program);
    }
  }
}
