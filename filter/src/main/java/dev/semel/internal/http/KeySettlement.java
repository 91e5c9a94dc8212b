package dev.semel.internal.http;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.engine.CurrentAttempt;
import dev.semel.internal.engine.Run;
import dev.semel.internal.engine.RunEnds;
import dev.semel.internal.http.RunFacts.Author;
import dev.semel.internal.http.RunFacts.End;
import dev.semel.internal.http.RunFacts.Start;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends a run as its {@link KeyFate} says. Only the first end counts. */
record KeySettlement(RunEnds ends, Run run, Route route, Key key) {
  private static final Logger log = LoggerFactory.getLogger(KeySettlement.class);
  private static final StoredResponse FORBIDDEN = StoredResponse.error(403);

  /** Unless the response is {@code whole}, only its status and location can be stored. */
  CompletionStage<?> answered(
      Start start, End end, Author author, StoredResponse response, boolean whole) {
    boolean retryAfter = response.header("Retry-After") != null;
    return settle(
        new RunFacts(start, end, author, response.status(), retryAfter, key.source(), isReleased()),
        response,
        whole);
  }

  /** An outer filter will answer the denial, so it counts as the 403 that it is about to become. */
  CompletionStage<?> denied(Start start, Author author) {
    return answered(start, End.DENIED, author, FORBIDDEN, true);
  }

  CompletionStage<?> unanswered(Start start, End end) {
    return settle(
        new RunFacts(start, end, Author.APPLICATION, 0, false, key.source(), isReleased()),
        null,
        false);
  }

  private CompletionStage<?> settle(
      RunFacts facts, @Nullable StoredResponse response, boolean whole) {
    return switch (KeyFate.of(facts, route)) {
      case STORE -> ends.complete(run, ResponseCodec.result(requireNonNull(response), whole));
      case FREE -> {
        warnIfRefusedFromInside(facts);
        yield ends.release(run);
      }
      case DOUBT -> ends.abandon(run, facts.loss());
      case ROLL_BACK -> ends.release(run);
    };
  }

  private boolean isReleased() {
    return ((CurrentAttempt) run.attempt()).isReleased();
  }

  /** The application may not know that such a refusal makes a retry repeat what came before it. */
  private void warnIfRefusedFromInside(RunFacts facts) {
    int status = facts.status();
    boolean refused =
        facts.author() == Author.SEMEL
            || status == 423
            || (status == 403 && facts.end() != End.ANSWERED);
    if (refused
        && facts.start() == Start.BEGAN
        && !facts.released()
        && route.takeFreedKeyWarning()) {
      log.warn(
          "A refusal with {} from inside the handler on {} has freed its key, so a retry runs the"
              + " handler again. Take locks and check rights before any side effect, or leave {}"
              + " out of retryable-statuses to keep the key. This is logged once for each route.",
          status,
          route.name(),
          status == 503 ? 423 : status);
    }
  }
}
