package dev.semel.redis;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** What one store call says to the server, in one command or a few. It may be said twice. */
interface Request<T> {
  /** No further command follows once {@code caller} is done, which is how it gives up. */
  CompletionStage<T> sendOn(Server.Connection connection, Future<?> caller);
}
