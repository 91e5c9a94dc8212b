package dev.semel.spring.internal.webflux;

import dev.semel.Attempt;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.engine.NonBlockingEngine;
import dev.semel.internal.engine.RunEnds;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.CallFactory;
import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Key;
import dev.semel.internal.http.RequestKeys;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.Routes;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.body.BodyDigester;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.spring.internal.web.DeclaredRoutes;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** The way of a request: find its route and key, ask the engine, and act on the verdict. */
final class ReactiveGuard implements AutoCloseable {
  private final BodyDigester digester = new BodyDigester("Semel's filter, by semel.filter-order,");
  private final EventLoops loops = new EventLoops();
  private final Engine engine;
  private final Routes routes;
  private final DeclaredRoutes declared;
  private final Dispatch dispatch;
  private final CallFactory calls;
  private final ReactiveHooks hooks;
  private final Answers answers;
  private final ExchangeView.Server server;
  private final ServerCodecConfigurer codecs;

  ReactiveGuard(
      Engine engine,
      Config config,
      DeclaredRoutes declared,
      Dispatch dispatch,
      ApplicationContext context) {
    this.engine = engine;
    this.declared = declared;
    this.dispatch = dispatch;
    routes = new Routes(config);
    routes.all().forEach(ReactiveGuard::refuseIfTransactional);
    routes.check(engine, declared.all());
    LogContext.register();
    calls = new CallFactory(engine.namespace());
    hooks = ReactiveHooks.of(context, config);
    answers = new Answers(dispatch, new ControllerCalls(context), hooks.problemWriter(), context);
    server = ExchangeView.Server.of(context);
    codecs =
        context
            .getBeanProvider(ServerCodecConfigurer.class)
            .getIfUnique(ServerCodecConfigurer::create);
  }

  static void refuseIfTransactional(Route route) {
    if (route.isTransactional()) {
      throw new SettingException(
          "'transactional' on "
              + route.name()
              + " needs a JDBC transaction, which holds a thread, so it cannot be used on WebFlux."
              + " Turn it off, or serve this route with Spring MVC.");
    }
  }

  boolean guardsNothing() {
    return routes.all().isEmpty() && declared.all().isEmpty();
  }

  @Nullable Route configuredRoute(String method, String path) {
    return routes.find(method, PathPattern.split(path));
  }

  Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    var request = new ExchangeView(exchange, server);
    if (!declared.covers(request.method())) {
      return guard(routes.find(request), request, chain);
    }
    return dispatch
        .findController(exchange)
        .mapNotNull(handler -> declared.of(handler, request.method()))
        .singleOptional()
        .flatMap(own -> guard(own.isPresent() ? own.get() : routes.find(request), request, chain));
  }

  @Override
  public void close() {
    loops.close();
  }

  private Mono<Void> guard(@Nullable Route route, ExchangeView request, WebFilterChain chain) {
    if (route == null || isForActuatorPort(request.exchange())) {
      return chain.filter(request.exchange());
    }
    try {
      Key key = RequestKeys.headerKey(request, route);
      if (key == null && RequestKeys.passesWithoutHeader(request, route)) {
        return chain.filter(request.exchange());
      }
      return Client.outlivedBy(client -> new Passage(route, request, chain, client).take(key));
    } catch (BadRequest refused) {
      return refuse(refused, route, request);
    }
  }

  /** That server has a context of its own, which inherits the application's filters. */
  private static boolean isForActuatorPort(ServerWebExchange exchange) {
    ApplicationContext context = exchange.getApplicationContext();
    return context != null
        && context.getParent() != null
        && String.valueOf(context.getId()).endsWith(":management");
  }

  private Mono<Void> refuse(BadRequest refused, Route route, ExchangeView request) {
    engine.report(refused.decision(), route.name(), null);
    return answers.refuse(refused.problem(), request.exchange());
  }

  /** One guarded request, from its body on. */
  private final class Passage {
    private final Route route;
    private final ExchangeView request;
    private final WebFilterChain chain;
    private final Client client;
    private final ScheduledExecutorService loop;

    Passage(Route route, ExchangeView request, WebFilterChain chain, Client client) {
      this.route = route;
      this.request = request;
      this.chain = chain;
      this.client = client;
      loop = loops.of(request.exchange().getRequest());
    }

    Mono<Void> take(@Nullable Key headerKey) {
      ServerWebExchange original = request.exchange();
      return Mono.using(
          () -> new KeptBody(route, digester, loop),
          body ->
              client
                  .whileThere(() -> body.read(original))
                  .onErrorResume(
                      BadRequest.class,
                      refused -> refuse(refused, route, request).then(Mono.empty()))
                  .flatMap(
                      summary -> {
                        var kept = new KeptExchange(original, body, original.getResponse(), codecs);
                        return kept.use(() -> withBody(headerKey, summary, kept));
                      }));
    }

    private Mono<Void> withBody(@Nullable Key headerKey, BodySummary body, KeptExchange exchange) {
      Key key;
      try {
        key = headerKey != null ? headerKey : RequestKeys.bodyKey(request, route, body);
      } catch (BadRequest refused) {
        return refuse(refused, route, request);
      }
      if (key == null) {
        return unguarded(exchange);
      }
      NonBlockingEngine onLoop = engine.on(loop);
      return ExchangeView.of(exchange, server, route, hooks.callerResolver())
          .flatMap(
              known -> Mono.fromCompletionStage(onLoop.resolve(calls.of(known, route, key, body))))
          .flatMap(
              call ->
                  Mono.deferContextual(
                          context ->
                              Mono.fromCompletionStage(
                                  onLoop.begin(call, hooks.inquiry(exchange, context))))
                      .flatMap(verdict -> actOn(verdict, call, key, exchange, onLoop)));
    }

    private Mono<Void> actOn(
        Verdict verdict, Call call, Key key, KeptExchange exchange, RunEnds ends) {
      if (verdict instanceof Verdict.Proceed proceed) {
        var ender = new RunEnder(ends, proceed.run(), route, key, new RunReport());
        return new ReactiveRun(ender, exchange, client, dispatch, answers).handle(chain);
      }
      if (verdict instanceof Verdict.Unguarded unguarded) {
        exchange.getAttributes().put(Attempt.class.getName(), unguarded.attempt());
        return unguarded(exchange);
      }
      return client.whileThere(
          () ->
              answers.answer(
                  verdict,
                  () -> DuplicateAnswer.to(verdict, route, key, call.id().reference()),
                  exchange));
    }

    /** Nothing is recorded, so a hang-up cancels the handler as it would without Semel. */
    private Mono<Void> unguarded(KeptExchange exchange) {
      return client.whileThere(() -> exchange.passTo(chain));
    }
  }
}
