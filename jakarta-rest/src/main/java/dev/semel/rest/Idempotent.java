package dev.semel.rest;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Guards a resource method whatever the path settings say, and gives it settings of its own. On a
 * class it guards the methods that the setting {@code methods} names, and a method's own annotation
 * adds to it.
 *
 * <pre><code>
 * &#64;POST
 * &#64;Idempotent({"missing-key=reject", "retention=7d"})
 * public Receipt pay(Payment payment, &#64;Context Attempt attempt) { ... }
 * </code></pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Idempotent {
  /** Settings, each as {@code name=value}. An unknown name or a bad value stops start-up. */
  String[] value() default {};
}
