package dev.semel.servlet;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.engine.Inquiry;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.store.StoreException;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The way of a request: find its route and key, ask the engine, and act on the verdict. */
final class Guard implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Guard.class);

  private final ContentReader contents = new ContentReader();
  private final Vigil.Limit vigils = new Vigil.Limit();
  private final Routes routes;
  private final Calls calls;
  private final ProblemWriter problemWriter;
  private final @Nullable Reconciler reconciler;
  private final Engine engine;
  private final Records records;

  Guard(Config config, Hooks hooks) {
    hooks.fillFrom(config);
    routes = new Routes(config);
    calls = new Calls(config.get(Settings.NAMESPACE), hooks.callerResolver);
    problemWriter = requireNonNullElse(hooks.problemWriter, ProblemWriter.json());
    reconciler = hooks.reconciler;
    engine = new Engine(config, hooks.store, hooks.listener);
    records = new Records(engine.operator(), config.get(Settings.NAMESPACE));
  }

  void filter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType dispatch = request.getDispatcherType();
    if (dispatch == DispatcherType.ASYNC
        && request.getAttribute(Exchange.ATTRIBUTE) instanceof Exchange exchange) {
      exchange.supervise(request, response, chain);
      return;
    }
    Route route =
        dispatch == DispatcherType.REQUEST || dispatch == DispatcherType.FORWARD
            ? routes.find(request)
            : null;
    // A request that is already guarded would collide with its own claim.
    if (route == null || request.getAttribute(Exchange.ATTRIBUTE) != null) {
      chain.doFilter(request, response);
      return;
    }
    try {
      guard(route, request, response, chain);
    } catch (BadRequest refused) {
      engine.report(refused.decision(), route.pattern.text(), null);
      Problems.send(refused.problem(), problemWriter, request, response);
    }
  }

  Records records() {
    return records;
  }

  @Override
  public void close() {
    engine.close();
  }

  private void guard(
      Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException, BadRequest {
    Key headerKey = Calls.headerKey(request, route);
    if (headerKey == null && route.keyFields.isEmpty() && !Calls.hashesWithoutKey(request, route)) {
      chain.doFilter(request, response);
      return;
    }
    Content content = contents.read(request, route);
    Exchange exchange = null;
    try {
      Key key = headerKey != null ? headerKey : Calls.bodyKey(request, route, content);
      exchange =
          key == null
              ? new Exchange(request, response, route, content, null, vigils)
              : admit(route, key, content, request, response);
    } finally {
      if (exchange == null) {
        content.close();
      }
    }
    if (exchange != null) {
      exchange.handle(chain);
    }
  }

  /** The exchange to run, or null if the request has been answered here. */
  private @Nullable Exchange admit(
      Route route,
      Key key,
      Content content,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    Call call = calls.of(new BufferedRequest(request, content), route, key, content);
    Verdict verdict = engine.begin(call, inquiry(request, content));
    if (verdict instanceof Verdict.Proceed proceed) {
      request.setAttribute(Attempt.class.getName(), proceed.run().attempt());
      return new Exchange(
          request,
          response,
          route,
          content,
          new Settlement(proceed.run(), route, key, call.policy().rerun()),
          vigils);
    }
    if (verdict instanceof Verdict.Unguarded unguarded) {
      request.setAttribute(Attempt.class.getName(), unguarded.attempt());
      return new Exchange(request, response, route, content, null, vigils);
    }
    Problem problem = answer(verdict, call.id().reference(), response);
    if (problem != null) {
      Problems.send(problem, problemWriter, request, response);
    }
    return null;
  }

  /** Replays, or returns the problem to send. */
  private static @Nullable Problem answer(
      Verdict verdict, String reference, HttpServletResponse response) throws IOException {
    try {
      if (verdict instanceof Verdict.Replay replay) {
        ResponseCodec.decode(replay.result()).replay(response);
        return null;
      }
      if (verdict instanceof Verdict.NotStored notStored) {
        StoredResponse summary = ResponseCodec.decode(notStored.summary());
        summary.replayHeaders(response);
        return Problems.notStored(summary.status());
      }
      return Problems.refusal(verdict.decision(), reference);
    } catch (StoreException e) {
      log.error("Refused a request, because {}: reference {}", e.getMessage(), reference);
      return Problems.refusal(Decision.RECORD_UNREADABLE, reference);
    }
  }

  private @Nullable Inquiry inquiry(HttpServletRequest request, Content content) {
    Reconciler hook = reconciler;
    return hook == null
        ? null
        : attempt -> hook.reconcile(attempt, new BufferedRequest(request, content)).answer();
  }
}
