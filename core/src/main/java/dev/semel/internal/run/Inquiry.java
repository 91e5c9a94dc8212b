package dev.semel.internal.run;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.Attempt;
import dev.semel.internal.record.Result;
import java.util.concurrent.CompletionStage;

/** Asks the application what a lost run did. */
public interface Inquiry {
  Answer ask(Attempt attempt) throws Exception;

  /** What the engine calls. An event loop's inquiry overrides it, to answer later. */
  default CompletionStage<Answer> start(Attempt attempt) {
    try {
      return completedFuture(ask(attempt));
    } catch (Exception e) {
      return failedFuture(e);
    }
  }

  /** What the application found. */
  sealed interface Answer {}

  /** The lost run did its work, with this result. */
  record Done(Result result) implements Answer {}

  /** The answers that carry no result. */
  enum Open implements Answer {
    NOT_DONE,
    UNKNOWN
  }
}
