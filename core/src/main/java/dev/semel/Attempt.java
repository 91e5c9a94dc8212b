package dev.semel;

import java.sql.Connection;

/**
 * One run of a handler, as the handler sees it. Semel implements this and may add methods, so tests
 * should use {@link StandInAttempt}.
 */
public interface Attempt {
  /**
   * The caller's key. Several key fields are joined by commas, and a hashed key is a digest of the
   * request.
   */
  String key();

  /**
   * A UUID to pass as the idempotency key to services that the handler calls. It is the same for
   * every run under this caller's key. For a hashed key it is the same only while the record lasts,
   * so that a repeat that is meant, an hour later, is not dropped by the service.
   */
  String derivedKey();

  /** Names the record in logs, in error responses and to operators. */
  String reference();

  /** Whether an earlier run under this key ended with nobody knowing what it did. */
  boolean followsLostRun();

  /**
   * Declares that this run did nothing. When it ends, by an answer or an exception, the key is
   * freed and nothing is stored. A transactional run is rolled back. The outcome stays unknown if
   * the request times out first, or if an earlier run's outcome is unknown. Once a step has begun,
   * this has no effect.
   */
  void release();

  /**
   * The connection whose transaction will also store this run's result. Closing it does nothing,
   * {@code rollback()} dooms the transaction, and {@code commit()} is refused.
   *
   * @throws IllegalStateException unless the run is {@code transactional}
   */
  Connection connection();

  /**
   * Declares that nobody knows what this run did, as after a provider's timeout. This caller gets
   * the handler's answer, but it is not stored: the run is listed as unsettled, and retries get
   * {@code outcome-unknown}. It overrules {@link #release}.
   *
   * @throws IllegalStateException if the run is {@code transactional}, which leaves no record of
   *     doubt
   */
  void declareUnknown();

  /**
   * The steps of this run, which a resumed run does not repeat.
   *
   * @throws IllegalStateException unless {@code unknown-outcome} is {@code resume}
   */
  Steps steps();
}
