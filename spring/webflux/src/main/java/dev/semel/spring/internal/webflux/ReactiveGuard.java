package dev.semel.spring.internal.webflux;

import dev.semel.Attempt;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.engine.Engine;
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
import dev.semel.internal.micrometer.Spans;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.SettingException;
import dev.semel.spring.internal.reactive.Loop;
import dev.semel.spring.internal.reactive.RunContext;
import dev.semel.spring.internal.web.DeclaredRoutes;
import io.micrometer.observation.Observation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** The way of a request: find its route and key, ask the engine, and act on the verdict. */
final class ReactiveGuard {
  private final BodyDigester digester = new BodyDigester("Semel's filter, by semel.filter-order,");
  private final Engine engine;
  private final Routes routes;
  private final DeclaredRoutes declared;
  private final Dispatch dispatch;
  private final CallFactory calls;
  private final ReactiveHooks hooks;
  private final Answers answers;
  private final @Nullable Spans spans;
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
    RunContext.register();
    spans = context.getBeanProvider(Spans.class).getIfAvailable();
    calls = new CallFactory(engine.namespace());
    // An application that only has operations is left as it is.
    boolean idle = guardsNothing();
    hooks = idle ? ReactiveHooks.NONE : ReactiveHooks.of(context, config);
    var controllers =
        new ControllerCalls(
            idle
                ? List.of()
                : context
                    .getBeanProvider(RequestMappingHandlerAdapter.class)
                    .orderedStream()
                    .toList());
    answers = new Answers(dispatch, controllers, hooks.problemWriter(), context);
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
    Spans.mark(spanOf(request.exchange()), refused.decision(), route.name(), null);
    return answers.refuse(refused.problem(), request.exchange());
  }

  static Observation.@Nullable Context spanOf(ServerWebExchange exchange) {
    return ServerRequestObservationContext.findCurrent(exchange.getAttributes()).orElse(null);
  }

  /** One guarded request, from its body on. */
  private final class Passage {
    private final Route route;
    private final ExchangeView request;
    private final WebFilterChain chain;
    private final Client client;
    private final Loop loop;
    private final Scheduler scheduler;

    Passage(Route route, ExchangeView request, WebFilterChain chain, Client client) {
      this.route = route;
      this.request = request;
      this.chain = chain;
      this.client = client;
      loop = EventLoops.of(request.exchange().getRequest());
      scheduler = Scheduler.on(loop.executor());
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
                        return kept.use(withBody(headerKey, summary, kept));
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
      return ExchangeView.of(exchange, server, route, hooks.callerResolver())
          .flatMap(known -> ask(calls.of(known, route, key, body), key, exchange));
    }

    private Mono<Void> ask(Call call, Key key, KeptExchange exchange) {
      Call traced = call.traced(spans == null ? null : spans.traceId(spanOf(exchange)));
      return call.sender().alias() == null
          ? begin(traced, key, exchange)
          : loop.await(() -> engine.resolve(scheduler, traced))
              .flatMap(found -> begin(found, key, exchange));
    }

    private Mono<Void> begin(Call call, Key key, KeptExchange exchange) {
      return loop.await(
              () -> engine.begin(scheduler, call, hooks.inquiry(exchange, client.context())))
          .flatMap(verdict -> actOn(verdict, call, key, exchange));
    }

    private Mono<Void> actOn(Verdict verdict, Call call, Key key, KeptExchange exchange) {
      String reference = verdict.referenceOf(call);
      Spans.mark(spanOf(exchange), verdict.decision(), route.name(), reference);
      if (verdict instanceof Verdict.Proceed proceed) {
        var ender = new RunEnder(proceed.run(), route, new RunReport());
        var exit = new RunExit(ender, exchange, client, loop, answers, engine);
        return new ReactiveRun(ender, exit, exchange, dispatch).handle(chain, loop);
      }
      if (verdict instanceof Verdict.Unguarded unguarded) {
        exchange.getAttributes().put(Attempt.class.getName(), unguarded.attempt());
        return unguarded(exchange);
      }
      return client.whileThere(
          () ->
              answers.answer(
                  verdict, () -> DuplicateAnswer.to(verdict, route, key, reference), exchange));
    }

    /** Nothing is recorded, so a hang-up cancels the handler as it would without Semel. */
    private Mono<Void> unguarded(KeptExchange exchange) {
      return client.whileThere(() -> exchange.passTo(chain));
    }
  }
}
