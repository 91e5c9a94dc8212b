package dev.semel;

/** One run of a handler, as the handler sees it. */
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
   * freed and nothing is stored.
   */
  void release();
}
