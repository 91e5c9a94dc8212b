package dev.semel.internal.engine;

import dev.semel.Attempt;

/** Asks the application what a lost run did. */
public interface Inquiry {
  Answer ask(Attempt attempt) throws Exception;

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
