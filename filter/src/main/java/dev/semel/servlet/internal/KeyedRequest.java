package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.engine.Inquiry;
import dev.semel.internal.engine.Run;
import dev.semel.internal.engine.Verdict;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Problem;
import dev.semel.servlet.Reconciler;
import dev.semel.store.StoreException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A request that has a key: how it is claimed, and how it is answered if it may not run. */
record KeyedRequest(
    HttpServletRequest request,
    HttpServletResponse response,
    Route route,
    Key key,
    Content content,
    Call call,
    Engine engine,
    Hooks hooks) {
  private static final Logger log = LoggerFactory.getLogger(Guard.class);

  Verdict claim() {
    Reconciler hook = hooks.reconciler;
    return engine.begin(
        call,
        hook == null
            ? null
            : attempt -> answerOf(hook.reconcile(attempt, new BufferedRequest(request, content))));
  }

  /** Shows the run to the handler, and gives what will end it. */
  Settlement start(Run run, HandlerReport report) {
    request.setAttribute(Attempt.class.getName(), run.attempt());
    return new Settlement(run, route, key, call.policy(), report, hooks.framework);
  }

  /** Replays or refuses. */
  void answer(Verdict verdict) throws IOException {
    Framework.Cors cors = hooks.framework.applyCors(request, response);
    if (cors == Framework.Cors.REJECTED) {
      return;
    }
    if (!(verdict instanceof Verdict.Refuse)) {
      hooks.framework.authorizeReplay(new BufferedRequest(request, content));
    }
    Problem problem = replay(verdict, cors);
    if (problem != null) {
      Problems.send(problem, hooks.problemWriter(), request, response);
    }
  }

  /** Gives the problem to send if there is no replay. */
  private @Nullable Problem replay(Verdict verdict, Framework.Cors cors) throws IOException {
    String reference = call.id().reference();
    try {
      if (verdict instanceof Verdict.Replay replay) {
        StoredResponse stored = ResponseCodec.decode(replay.result());
        (cors == Framework.Cors.APPLIED ? stored.forOriginOf(response) : stored).replay(response);
        return null;
      }
      if (verdict instanceof Verdict.NotStored notStored) {
        StoredResponse summary = ResponseCodec.decode(notStored.summary());
        summary.replayHeaders(response);
        return Problems.notStored(summary.status());
      }
      return Problems.refusal(verdict.decision(), reference, route, key);
    } catch (StoreException e) {
      log.error("Refused a request, because {}: reference {}", e.getMessage(), reference);
      return Problems.refusal(Decision.RECORD_UNREADABLE, reference, route, key);
    }
  }

  private static Inquiry.Answer answerOf(Finding finding) {
    return finding
        .reply()
        .<Inquiry.Answer>map(
            reply -> new Inquiry.Done(ResponseCodec.result(StoredResponse.of(reply), true)))
        .orElse(finding.equals(Finding.notDone()) ? Inquiry.Open.NOT_DONE : Inquiry.Open.UNKNOWN);
  }
}
