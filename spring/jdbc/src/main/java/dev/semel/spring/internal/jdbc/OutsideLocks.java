package dev.semel.spring.internal.jdbc;

import dev.semel.internal.run.CallsHandler;
import java.util.BitSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Refuses a write that would have been committed under a lock of the application's. A transactional
 * run commits after that lock is released, so its next holder would read the old row.
 *
 * <p>The JVM says which locks a thread holds only by stopping all threads. So this looks for a
 * caller on the stack that stands in one of its {@link LockedLines}.
 */
final class OutsideLocks {
  private static final StackWalker STACK =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE), 24);

  /** Below this, a request's stack has only Spring MVC, which the walk can be spared. */
  private static final String CALLS_CONTROLLER =
      "org.springframework.web.method.support.InvocableHandlerMethod";

  /** These lock state of their own, such as a map or a bean that is being made. */
  private static final Pattern PLATFORM =
      Pattern.compile("(java|jdk|org\\.hibernate|org\\.springframework(?!\\.integration))\\..*");

  private static final ClassValue<BitSet> LOCKED_LINES =
      new ClassValue<>() {
        @Override
        protected BitSet computeValue(Class<?> type) {
          return PLATFORM.matcher(type.getName()).matches() ? new BitSet() : LockedLines.of(type);
        }
      };

  private OutsideLocks() {}

  static void requireNone() {
    STACK
        .walk(
            frames ->
                frames
                    .takeWhile(frame -> !isOutsideHandler(frame.getDeclaringClass()))
                    .filter(OutsideLocks::holdsLock)
                    .findFirst())
        .ifPresent(
            holder -> {
              throw Refusal.because(
                  "A transactional run has written while it holds a lock in "
                      + holder
                      + ". That lock would be released before the commit, and so protect nothing."
                      + " Use @Locked or a row lock in its place, or turn 'transactional' off"
                      + " here.");
            });
  }

  private static boolean isOutsideHandler(Class<?> type) {
    return type.getName().equals(CALLS_CONTROLLER) || CallsHandler.class.isAssignableFrom(type);
  }

  /** Finding a frame's line is costly, and few classes have a lock. */
  private static boolean holdsLock(StackWalker.StackFrame frame) {
    BitSet lines = LOCKED_LINES.get(frame.getDeclaringClass());
    return !lines.isEmpty() && frame.getLineNumber() > 0 && lines.get(frame.getLineNumber());
  }
}
