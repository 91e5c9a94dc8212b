package dev.semel.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method again after an optimistic-lock failure, a serialization failure, a deadlock
 * or a {@code ConflictException}. The last conflict is thrown. Needs {@code semel-concurrency}.
 *
 * <p>It stands outside {@code @Transactional}, so each try has a new transaction. A call from
 * inside a transaction that the method would join throws {@link IllegalStateException} at once.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface RetryOnConflict {
  /** How often to try in all. */
  int maxTries() default 5;

  /** The pause after the first try. Each is twice the last, give or take half. */
  String firstPause() default "10ms";

  /** The longest pause. */
  String longestPause() default "500ms";
}
