package dev.semel.redis;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** What one store call says to the server, in one command or a few. It may be said twice. */
interface Request<T> {
  /** No further command follows once {@code caller} is done, which is how it gives up. */
  CompletionStage<T> sendOn(Connection connection, Future<?> caller);

  /** Whether the primary has acknowledged a write, whatever has gone wrong since. */
  default boolean hasWritten() {
    return false;
  }

  /** Whether the primary has answered, so that a delay says nothing against the connection. */
  default boolean waitsForReplicas() {
    return false;
  }
}
