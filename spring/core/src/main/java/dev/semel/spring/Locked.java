package dev.semel.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Takes a named lock before a bean's method, and keeps it until the outermost transaction has
 * ended. Each commit under the lock first checks that it still holds. Needs {@code
 * semel-concurrency}, whose {@code NamedLock} lists the refusals.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Locked {
  /**
   * A Spring expression for the lock's name, such as {@code 'stock:' + #id}. Null or blank is an
   * error.
   */
  String key();

  /** How long to wait for the lock, such as {@code 2s}. Default: {@code semel.lock-wait}. */
  String waitFor() default "";
}
