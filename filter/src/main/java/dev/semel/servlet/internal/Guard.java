package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.CallFactory;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.RequestKeys;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.Routes;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.servlet.CallerResolver;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.Records;
import dev.semel.servlet.internal.async.HangUpWait;
import dev.semel.servlet.internal.request.BodyReader;
import dev.semel.servlet.internal.request.BufferedRequest;
import dev.semel.servlet.internal.request.KeptBody;
import dev.semel.servlet.internal.request.ServletRequestView;
import dev.semel.servlet.internal.request.UploadUse;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The way of a request: find its route and key, ask the engine, and act on the verdict. */
public final class Guard {

  private final BodyReader bodies = new BodyReader();
  private final HangUpWait.Limit hangUpWaits = new HangUpWait.Limit();
  private final Routes routes;
  private final Hooks hooks;
  private final CallFactory calls;
  private final Engine engine;
  private final Records records;

  private Guard(Routes routes, Hooks hooks, Engine engine) {
    this.routes = routes;
    this.hooks = hooks;
    this.engine = engine;

    calls = new CallFactory(engine.namespace());
    records = new HttpRecords(engine.operator());
    routes.check(engine, hooks.framework.declaredRoutes());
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

  /**
   * A guard on an engine that a framework shares. A hook that is null may be named in the settings.
   */
  public static Guard within(
      Framework framework,
      Engine engine,
      Config config,
      @Nullable CallerResolver callerResolver,
      @Nullable ProblemWriter problemWriter,
      @Nullable Reconciler reconciler) {
    var hooks = new Hooks();
    hooks.framework = framework;
    hooks.callerResolver = callerResolver;
    hooks.problemWriter = problemWriter;
    hooks.reconciler = reconciler;
    hooks.fillFrom(config);
    return new Guard(new Routes(config), hooks, engine);
  }

  public boolean guardsNothing() {
    return routes.all().isEmpty() && hooks.framework.declaredRoutes().isEmpty();
  }

  /**
   * The route that the settings give to a path, which may be a template such as <code>/orders/{id}
   * </code>.
   */
  public @Nullable Route configuredRoute(String method, String path) {
    return routes.find(method, PathPattern.split(path));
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
    if (dispatch == DispatcherType.FORWARD && HandlerReport.of(request).isPresent()) {
      forward(request, response, chain);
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
      if (hooks.framework.applyCors(request, response) != Framework.Cors.REJECTED) {
        ProblemSender.send(
            PublicForms.problemOf(refused.problem()), hooks.problemWriter(), request, response);
      }
    }
  }

  /**
   * Passes on a forward within a guarded request. If an interceptor forwards before the handler has
   * begun, the target counts as the handler. The framework does not watch that one, so it is marked
   * as begun here.
   */
  private void forward(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    HandlerReport report = HandlerReport.of(request).orElseThrow();
    boolean takesOver = !report.hasBegun();
    if (takesOver) {
      report.enter();
      report.returned();
    }
    PendingTransaction transaction = PendingTransaction.of(request).orElse(null);
    if (transaction != null
        && (takesOver || !hooks.framework.controlsTransactionBounds(request))
        && !transaction.begin()) {
      return;
    }
    chain.doFilter(request, response);
    if (transaction != null && takesOver && transaction.seesAllOf(response)) {
      transaction.end();
    }
  }

  private @Nullable Route routeOf(HttpServletRequest request) {
    Route declared = hooks.framework.declaredRoute(request);
    return declared != null ? declared : routes.find(new ServletRequestView(request));
  }

  private void guard(
      Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException, BadRequest {
    var view = new ServletRequestView(request);
    Key headerKey = RequestKeys.headerKey(view, route);
    if (headerKey == null && RequestKeys.passesWithoutHeader(view, route)) {
      chain.doFilter(request, response);
      return;
    }
    KeptBody content = bodies.read(request, route, () -> useOfUpload(request));
    Handling handling = null;
    try {
      Key key = headerKey != null ? headerKey : RequestKeys.bodyKey(view, route, content.summary());
      handling =
          key == null
              ? new Exchange(request, response, route, content, hooks.framework, hangUpWaits)
                  ::handle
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

  private UploadUse useOfUpload(HttpServletRequest request) {
    return hooks.framework.readsParts(request)
        ? UploadUse.PARTS
        : hooks.framework.leavesUploadRaw(request) ? UploadUse.RAW : UploadUse.UNKNOWN;
  }

  /** Runs the handler, and closes the content when the request is over. */
  private interface Handling {
    void handle(FilterChain chain) throws IOException, ServletException;
  }

  /** Null if the request has been answered here. */
  private @Nullable Handling admit(
      Route route,
      Key key,
      KeptBody content,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    Call call =
        engine.resolve(
            calls.of(
                new ServletRequestView(new BufferedRequest(request, content), hooks.callerResolver),
                route,
                key,
                content.summary()));
    var keyed = new KeyedRequest(request, response, route, key, content, call, engine, hooks);
    boolean transactional = call.policy().transactional();
    Verdict verdict;
    if (transactional && hooks.framework.controlsTransactionBounds(request)) {
      verdict = hooks.framework.runsCodeBeforeTransaction() ? engine.peek(call) : null;
    } else {
      verdict = keyed.claim();
    }
    if (verdict == null) {
      return new TransactionalExchange(keyed, null)::handle;
    }
    if (verdict instanceof Verdict.Proceed proceed) {
      return transactional
          ? new TransactionalExchange(keyed, proceed.run())::handle
          : new Exchange(
                  keyed, keyed.start(proceed.run(), HandlerReport.attachTo(request)), hangUpWaits)
              ::handle;
    }
    if (verdict instanceof Verdict.Unguarded unguarded) {
      request.setAttribute(Attempt.class.getName(), unguarded.attempt());
      return new Exchange(request, response, route, content, hooks.framework, hangUpWaits)::handle;
    }
    keyed.answer(verdict);
    return null;
  }
}
