package dev.semel.internal.http;

import dev.semel.Decision;
import dev.semel.internal.record.Signs;
import dev.semel.internal.run.Verdict;
import dev.semel.store.StoreException;
import java.util.List;
import org.slf4j.LoggerFactory;

/** What a request gets when the engine does not let it run. */
public sealed interface DuplicateAnswer {
  String REPLAY_HEADER = "Idempotent-Replayed";

  /** The first response again, with the {@link #REPLAY_HEADER}. */
  record Replayed(StoredResponse response) implements DuplicateAnswer {}

  /** A problem, with what was kept of the first response's headers. */
  record Refused(ProblemDetails problem, List<StoredResponse.Header> headers)
      implements DuplicateAnswer {}

  static DuplicateAnswer to(Verdict verdict, Route route, Key key, String reference) {
    try {
      if (verdict instanceof Verdict.Replay replay) {
        return new Replayed(ResponseCodec.decode(replay.result()));
      }
      if (verdict instanceof Verdict.NotStored notStored) {
        StoredResponse summary = ResponseCodec.decode(notStored.summary());
        return new Refused(Problems.notStored(summary.status()), summary.headers());
      }
      Signs.Kind difference = ((Verdict.Refuse) verdict).difference();
      if (difference == null) {
        return new Refused(Problems.refusal(verdict.decision(), reference, route, key), List.of());
      }
      if (route.takeWarning(difference)) {
        LoggerFactory.getLogger(Senders.class)
            .warn(
                "A request on {} has the key of a finished one, and was refused as a duplicate,"
                    + " because {} This is logged once for each route.",
                route.name(),
                Senders.cureFor(difference));
      }
      return new Refused(Problems.unsureSender(), List.of());
    } catch (StoreException e) {
      LoggerFactory.getLogger(DuplicateAnswer.class)
          .error("Refused a request, because {}: reference {}", e.getMessage(), reference);
      return new Refused(
          Problems.refusal(Decision.RECORD_UNREADABLE, reference, route, key), List.of());
    }
  }
}
