package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.engine.Inquiry;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Problem;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.Records;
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
public final class Guard {
  private static final Logger log = LoggerFactory.getLogger(Guard.class);

  private final ContentReader contents = new ContentReader();
  private final Vigil.Limit vigils = new Vigil.Limit();
  private final Routes routes;
  private final Hooks hooks;
  private final Calls calls;
  private final Engine engine;
  private final Records records;

  public Guard(Routes routes, Hooks hooks, Engine engine) {
    this.routes = routes;
    this.hooks = hooks;
    this.engine = engine;
    calls = new Calls(engine.namespace(), hooks.callerResolver);
    records = new HttpRecords(engine.operator(), engine.namespace());
    routes.all().forEach(route -> engine.check(route.policy(false, false)));
  }

  /** A guard with an engine of its own, which the caller must close. */
  public static Guard open(Config config, Hooks hooks) {
    hooks.fillFrom(config);
    var routes = new Routes(config);
    var engine = new Engine(config, hooks.store, hooks.listener);
    try {
      return new Guard(routes, hooks, engine);
    } catch (SettingException e) {
      engine.close();
      throw e;
    }
  }

  public Engine engine() {
    return engine;
  }

  public Records records() {
    return records;
  }

  public void filter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType dispatch = request.getDispatcherType();
    if (dispatch == DispatcherType.ASYNC
        && request.getAttribute(Exchange.ATTRIBUTE) instanceof Exchange exchange) {
      exchange.resume(request, response, chain);
      return;
    }
    Route route =
        dispatch == DispatcherType.REQUEST || dispatch == DispatcherType.FORWARD
            ? routeOf(request)
            : null;
    // A request that is already guarded would collide with its own claim.
    if (route == null || request.getAttribute(Exchange.ATTRIBUTE) != null) {
      chain.doFilter(request, response);
      return;
    }
    try {
      guard(route, request, response, chain);
    } catch (BadRequest refused) {
      engine.report(refused.decision(), route.name(), null);
      Problems.send(refused.problem(), hooks.problemWriter(), request, response);
    }
  }

  private @Nullable Route routeOf(HttpServletRequest request) {
    Route declared = hooks.framework.declaredRoute(request);
    return declared != null ? declared : routes.find(request);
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
    Handling handling = null;
    try {
      Key key = headerKey != null ? headerKey : Calls.bodyKey(request, route, content);
      handling =
          key == null
              ? new Exchange(request, response, route, content, null, vigils)::handle
              : admit(route, key, content, request, response);
    } finally {
      if (handling == null) {
        content.close();
      }
    }
    if (handling != null) {
      handling.handle(chain);
    }
  }

  /** Runs the handler, and closes the content when the request is over. */
  private interface Handling {
    void handle(FilterChain chain) throws IOException, ServletException;
  }

  /** Null if the request has been answered here. */
  private @Nullable Handling admit(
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
      var settlement = new Settlement(proceed.run(), route, key, call.policy(), hooks.framework);
      return call.policy().transactional()
          ? new TransactionalExchange(request, response, content, settlement, hooks)::handle
          : new Exchange(request, response, route, content, settlement, vigils)::handle;
    }
    if (verdict instanceof Verdict.Unguarded unguarded) {
      request.setAttribute(Attempt.class.getName(), unguarded.attempt());
      return new Exchange(request, response, route, content, null, vigils)::handle;
    }
    if (!(verdict instanceof Verdict.Refuse)) {
      hooks.framework.authorizeReplay(new BufferedRequest(request, content));
    }
    Problem problem = answer(verdict, call.id().reference(), response);
    if (problem != null) {
      Problems.send(problem, hooks.problemWriter(), request, response);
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
    Reconciler hook = hooks.reconciler;
    return hook == null
        ? null
        : attempt -> answerOf(hook.reconcile(attempt, new BufferedRequest(request, content)));
  }

  private static Inquiry.Answer answerOf(Finding finding) {
    return finding
        .reply()
        .<Inquiry.Answer>map(
            reply -> new Inquiry.Done(ResponseCodec.result(StoredResponse.of(reply), true)))
        .orElse(finding.equals(Finding.notDone()) ? Inquiry.Open.NOT_DONE : Inquiry.Open.UNKNOWN);
  }
}
