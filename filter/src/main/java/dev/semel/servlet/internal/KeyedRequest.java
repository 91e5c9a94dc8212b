package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.Verdict;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.internal.request.BufferedRequest;
import dev.semel.servlet.internal.request.KeptBody;
import dev.semel.servlet.internal.response.Replayer;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** A request that has a key: how it is claimed, and how it is answered if it may not run. */
record KeyedRequest(
    HttpServletRequest request,
    HttpServletResponse response,
    Route route,
    Key key,
    KeptBody content,
    Call call,
    Engine engine,
    Hooks hooks) {
  Verdict claim() {
    Reconciler hook = hooks.reconciler;
    return engine.begin(
        call,
        hook == null
            ? null
            : attempt ->
                PublicForms.answerOf(
                    hook.reconcile(attempt, new BufferedRequest(request, content))));
  }

  /** Shows the run to the handler, and gives what will end it. */
  RunEnder start(Run run, HandlerReport report) {
    request.setAttribute(Attempt.class.getName(), run.attempt());
    var ender = new RunEnder(run, route, report);
    report.endedBy(ender);
    return ender;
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
    DuplicateAnswer answer = DuplicateAnswer.to(verdict, route, key, verdict.referenceOf(call));
    if (answer instanceof DuplicateAnswer.Replayed replayed) {
      StoredResponse stored = replayed.response();
      Replayer.replay(
          cors == Framework.Cors.APPLIED ? stored.forOrigin(response::getHeaders) : stored,
          response);
    } else if (answer instanceof DuplicateAnswer.Refused refused) {
      Replayer.setHeaders(refused.headers(), response);
      ProblemSender.send(
          PublicForms.problemOf(refused.problem()), hooks.problemWriter(), request, response);
    }
  }
}
