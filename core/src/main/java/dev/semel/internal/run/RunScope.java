package dev.semel.internal.run;

import dev.semel.Attempt;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Ties a run to the thread of its handler, for as long as that is called. The log's MDC has the
 * reference, and a resumable operation finds the run that it is a step of.
 */
public final class RunScope implements AutoCloseable {
  public static final String MDC_KEY = "semel.reference";

  private static final ThreadLocal<@Nullable RunProgress> CURRENT = new ThreadLocal<>();

  /** The runs under way whose derived key has been asked for. */
  private static final Map<String, RunProgress> BY_DERIVED_KEY = new ConcurrentHashMap<>();

  private final @Nullable RunProgress outer = CURRENT.get();
  private final @Nullable String outerReference = MDC.get(MDC_KEY);

  private RunScope() {}

  public static RunScope enter(String reference, RunProgress progress) {
    var scope = new RunScope();
    CURRENT.set(progress);
    MDC.put(MDC_KEY, reference);
    return scope;
  }

  public static RunScope enter(Attempt attempt) {
    return enter(attempt.reference(), RunProgress.of(attempt));
  }

  /** The progress of the innermost run on this thread. */
  public static @Nullable RunProgress current() {
    return CURRENT.get();
  }

  /**
   * The run that has this derived key. It finds the caller of an operation that is called on
   * another thread.
   */
  public static @Nullable RunProgress ofDerivedKey(String key) {
    return BY_DERIVED_KEY.get(key);
  }

  static void remember(String derivedKey, RunProgress progress) {
    BY_DERIVED_KEY.put(derivedKey, progress);
  }

  static void forget(String derivedKey, RunProgress progress) {
    BY_DERIVED_KEY.remove(derivedKey, progress);
  }

  @Override
  public void close() {
    // Setting null keeps the thread's slot, and holds on to no class of the application's.
    CURRENT.set(outer);
    if (outerReference == null) {
      MDC.remove(MDC_KEY);
    } else {
      MDC.put(MDC_KEY, outerReference);
    }
  }
}
