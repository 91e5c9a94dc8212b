package dev.semel.internal.operations;

import dev.semel.internal.record.Result;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The transaction of an operation's caller. The work's writes may be part of it, so a run that has
 * returned is not done until the commit.
 */
public interface CallersCommit {
  CallersCommit NONE = (result, end) -> false;

  /**
   * Puts a run's end off until the transaction is over. False if the caller is in none.
   *
   * @param end is told whether the transaction has committed
   */
  boolean precedes(Result result, Function<Boolean, CompletableFuture<?>> end);
}
