package dev.semel.it.chaos;

import dev.semel.Decision;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Inquiry;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.function.Supplier;

/** The way into one node of a {@link Chaos}. */
interface Front extends AutoCloseable {
  /** Makes a node on its store. */
  interface Maker {
    Front make(Store store, Duration lease);
  }

  /** A handler that has begun, and waits to be told how to end. It may never be. */
  interface Owner {
    void complete(Result result);

    void release();
  }

  /** What a request got: a replay's bytes, the right to run, or only a decision. */
  record Turn(Decision decision, byte[] replay, Owner owner) {}

  /**
   * Sends one request.
   *
   * @param renewed false for a run that is past {@code max-run} at once
   * @param reconciler null if the key has none
   */
  Turn begin(String key, boolean renewed, Supplier<Inquiry.Answer> reconciler);

  @Override
  void close();
}
