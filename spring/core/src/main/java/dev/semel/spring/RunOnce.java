package dev.semel.spring;

import dev.semel.Attempt;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method at most once for each key, and returns the stored result to duplicates.
 * Every other outcome is a {@link NotRunException}. A parameter of type {@link Attempt} is filled
 * in, so callers pass null for it.
 *
 * <p>It stands outside {@code @Transactional}, so the result is recorded after the commit. Within a
 * caller's transaction it is recorded after that commit, and a rollback leaves the outcome unknown.
 * The settings are as for {@link Idempotent}.
 *
 * <p>On the thread of a message listener, a call waits while its key is in progress or the store is
 * down. In a batch, a message that can get no result is listed. It is then skipped if the method
 * returns nothing, and otherwise waits for an operator.
 *
 * <p>The method may return a {@code Mono}, or be a Kotlin {@code suspend} function. Each
 * subscription is then a call, and a cancel does not stop it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface RunOnce {
  /** The operation's name. Records are named after it, so a new name forgets its keys. */
  String name();

  /** A Spring expression for the key, such as {@code #message.id}. Null or blank is an error. */
  String key();

  /**
   * Write {@code global} to say that no two tenants have the same key, as when it is a UUID or
   * holds the tenant. An application that has tenants does not start without this.
   */
  String scope() default "";

  /**
   * A Spring expression for what a duplicate must match as JSON. Default: the key is enough, and
   * with {@code resume} all the arguments.
   */
  String payload() default "";

  /** JSON Pointers or top-level names that do not count when payloads are compared. */
  String[] ignoreFields() default Idempotent.INHERITED;

  /**
   * Exceptions that mean that nothing happened, and so free the key. Others leave the outcome
   * unknown.
   */
  Class<? extends Throwable>[] releaseOn() default {};

  /** How long a key is remembered after its run, such as {@code 14d}. */
  String retention() default "";

  /** How long a key in doubt is remembered. */
  String unsettledRetention() default "";

  /** The setting {@code wait}, which Java does not allow as a name here. */
  String waitFor() default "";

  /** How long a node may be silent before its run counts as lost. */
  String lease() default "";

  /** How long a run's lease is renewed. */
  String maxRun() default "";

  /**
   * After a lost run: {@code hold} the key, {@code rerun}, or {@code resume} its {@linkplain
   * Attempt#steps steps}. With {@code resume} the arguments are stored, and any node that has this
   * bean finishes a run by itself.
   */
  String unknownOutcome() default "";

  /**
   * Exceptions that end a resumable run for good. Any other leaves it resumable. Duplicates get an
   * exception of the same class, message and fields if those can be stored as JSON, and else a
   * {@link dev.semel.RunFailedException}.
   */
  Class<? extends Exception>[] failOn() default Idempotent.Inherited.class;

  /** How often nodes resume a run by themselves before it waits for an operator. */
  String maxResumes() default "";

  /** The pause before a failed run is first resumed. It doubles with each try. */
  String resumePause() default "";

  /** When the store fails: {@code reject}, or {@code pass} unguarded. */
  String storeDown() default "";

  /** The largest result that is stored. */
  String maxResponse() default "";

  /** Whether the record commits with the method's writes. Write {@code transactional = true}. */
  boolean[] transactional() default {};

  /** The level of a transactional run, such as {@code serializable}. */
  String isolation() default "";
}
