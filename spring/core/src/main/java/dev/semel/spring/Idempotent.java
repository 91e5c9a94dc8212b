package dev.semel.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Guards a controller's handler through the same filter as {@code semel.paths}, whatever the path
 * settings say. On a method it guards each write that the method is mapped to. On a class it guards
 * the handlers' {@code methods}, and a method's own annotation adds to it.
 *
 * <p>Each attribute is the setting of that name, and may hold <code>${placeholders}</code>. One
 * that is left out has the value of its {@code semel.*} property. A bad value stops start-up.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Idempotent {
  /** The default of a list, which tells one that is left out from one that is empty. */
  String INHERITED = "(inherited)";

  /** The same for a list of exceptions. */
  final class Inherited extends Exception {
    private Inherited() {}
  }

  /** The HTTP methods that are guarded. */
  String[] methods() default INHERITED;

  /** The request header that holds the key. */
  String header() default "";

  /** For a request with no key: {@code hash-body}, {@code reject} or {@code pass}. */
  String missingKey() default "";

  /** JSON Pointers or form names that make the key. Needs {@link #scope}. */
  String[] keyFields() default INHERITED;

  /** A name that keeps the handler's header keys apart from those of other routes. */
  String keySpace() default "";

  /** JSON Pointers or form names that do not count when requests are compared. */
  String[] ignoreFields() default INHERITED;

  /** What a duplicate must match: the {@code request}, or only the {@code key}. */
  String compare() default "";

  /** For the duplicate of a finished request: {@code replay} or {@code reject}. */
  String duplicate() default "";

  /** How long a key is remembered after its run, such as {@code 7d}. */
  String retention() default "";

  /** How long a key in doubt is remembered. A field key is kept longer only if this is set. */
  String unsettledRetention() default "";

  /** How long a hashed request is remembered after its run. */
  String hashWindow() default "";

  /** The setting {@code wait}, which Java does not allow as a name here. */
  String waitFor() default "";

  /** How long a node may be silent before its run counts as lost. */
  String lease() default "";

  /** How long a run's lease is renewed. */
  String maxRun() default "";

  /**
   * After a lost run: {@code hold} the key, {@code rerun}, or on a method {@code resume} its steps.
   * A handler that only calls one resumable operation, under its derived key, has {@code delegate}.
   */
  String unknownOutcome() default "";

  /**
   * Whether the reconciler is also asked about a stored error that is in doubt. Write {@code
   * reconcileErrors = true}.
   */
  boolean[] reconcileErrors() default {};

  /** Exceptions that end a resumable run for good. Any other leaves it resumable. */
  Class<? extends Exception>[] failOn() default Inherited.class;

  /** Statuses, or classes such as {@code 4xx}, that free the key. */
  String[] retryableStatuses() default INHERITED;

  /** When the store fails: {@code reject}, or {@code pass} unguarded. */
  String storeDown() default "";

  /** Whom a key belongs to: its {@code caller}, or everybody ({@code global}). */
  String scope() default "";

  /** The headers that identify a caller who has no principal. */
  String[] scopeHeaders() default INHERITED;

  /** Headers that always count as part of the caller. */
  String[] tenantHeaders() default INHERITED;

  /** The largest request body, multipart aside, such as {@code 64KB}. */
  String maxRequest() default "";

  /** The largest multipart body where the servlet has no limits of its own. */
  String maxUpload() default "";

  /** The largest response body that is stored. */
  String maxResponse() default "";

  /** Media types that reach the first caller as they are written. */
  String[] streamedTypes() default INHERITED;

  /** Whether the record commits with the handler's writes. Write {@code transactional = true}. */
  boolean[] transactional() default {};

  /** The level of a transactional run, such as {@code serializable}. */
  String isolation() default "";
}
