package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Ending;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.run.Verdict;
import dev.semel.servlet.internal.PublicForms;
import dev.semel.spring.internal.web.MethodSecurity;
import dev.semel.spring.reactive.ReactiveProblemWriter;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Sends replays and refusals. Spring adds CORS headers and checks a method's rights behind Semel's
 * filter, where such an answer never comes, so this calls the very objects that would have done it.
 */
final class Answers {
  private final Dispatch dispatch;
  private final ExchangeView.Server server;
  private final ReactiveProblemWriter writer;
  private final List<WebFilter> corsFiltersBehind;
  private final @Nullable ReplayAuthorizer authorizer;

  Answers(
      Dispatch dispatch,
      ControllerCalls controllers,
      ReactiveProblemWriter writer,
      ApplicationContext context) {
    this.dispatch = dispatch;
    this.writer = writer;
    server = ExchangeView.Server.of(context);
    corsFiltersBehind =
        context
            .getBeanProvider(WebFilter.class)
            .orderedStream()
            .dropWhile(filter -> !(filter instanceof GuardWebFilter))
            .filter(CorsWebFilter.class::isInstance)
            .toList();
    MethodSecurity security = MethodSecurity.of(context);
    authorizer = security.checks().isEmpty() ? null : new ReplayAuthorizer(security, controllers);
  }

  /** Sends a refusal that is no verdict of the engine. */
  Mono<Void> refuse(ProblemDetails problem, ServerWebExchange exchange) {
    return withCors(exchange, handler -> send(problem, exchange));
  }

  /** Answers a request that the engine does not let run. */
  Mono<Void> answer(Verdict verdict, Supplier<DuplicateAnswer> answer, ServerWebExchange exchange) {
    boolean showsRecord = !(verdict instanceof Verdict.Refuse);
    // Taken out when it is used, so that the record does not stay in the heap for a slow client.
    var once = new AtomicReference<@Nullable Supplier<DuplicateAnswer>>(answer);
    return withCors(
        exchange,
        handler -> {
          Mono<Void> check =
              authorizer != null && handler instanceof HandlerMethod method && showsRecord
                  ? authorizer.authorize(method, exchange)
                  : Mono.empty();
          return check.then(
              Mono.defer(() -> send(requireNonNull(once.getAndSet(null)).get(), exchange)));
        });
  }

  /** Sends a refusal through the application's writer, or to a browser as its error page. */
  private Mono<Void> send(ProblemDetails problem, ServerWebExchange exchange) {
    ServerHttpResponse response = exchange.getResponse();
    problem
        .retryAfter()
        .ifPresent(seconds -> response.getHeaders().set(HttpHeaders.RETRY_AFTER, seconds));
    HttpStatusCode status = HttpStatusCode.valueOf(problem.status());
    if (new ExchangeView(exchange, server).isNavigation()) {
      return Mono.error(new ResponseStatusException(status, problem.detail()));
    }
    response.setStatusCode(status);
    return writer.write(PublicForms.problemOf(problem), exchange);
  }

  private Mono<Void> send(DuplicateAnswer answer, ServerWebExchange exchange) {
    ServerHttpResponse response = exchange.getResponse();
    if (answer instanceof DuplicateAnswer.Refused refused) {
      Headers.apply(refused.headers(), response.getHeaders());
      return send(refused.problem(), exchange);
    }
    StoredResponse stored = ((DuplicateAnswer.Replayed) answer).response();
    Function<String, Collection<String>> own = name -> Headers.lines(response.getHeaders(), name);
    // Wherever Spring applies CORS, it says that the response varies by this header.
    boolean corsApplied =
        own.apply(HttpHeaders.VARY).contains(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD);
    return replay(corsApplied ? stored.forOrigin(own) : stored, exchange);
  }

  /** Gives the answer the handler, or some other object if there is none, unless CORS rejects. */
  private Mono<Void> withCors(ServerWebExchange exchange, Function<Object, Mono<Void>> answer) {
    return Flux.fromIterable(corsFiltersBehind)
        .concatMap(filter -> filter.filter(exchange, passed -> Mono.empty()))
        .then(dispatch.find(exchange).onErrorComplete(ErrorResponse.class::isInstance))
        .defaultIfEmpty(this)
        .flatMap(
            handler ->
                HttpStatus.FORBIDDEN.equals(exchange.getResponse().getStatusCode())
                    ? Mono.empty()
                    : answer.apply(handler));
  }

  /** Also makes the calls that only a servlet stores: a locale, an error, a redirect, trailers. */
  private static Mono<Void> replay(StoredResponse stored, ServerWebExchange exchange) {
    ServerHttpResponse response = exchange.getResponse();
    HttpHeaders headers = response.getHeaders();
    HttpStatusCode status = HttpStatusCode.valueOf(stored.status());
    if (stored.locale() != null) {
      headers.set(HttpHeaders.CONTENT_LANGUAGE, stored.locale());
    }
    Headers.apply(stored.headers(), headers);
    Headers.apply(stored.trailers(), headers);
    headers.set(DuplicateAnswer.REPLAY_HEADER, "true");
    if (stored.ending().kind() == Ending.Kind.ERROR) {
      return Mono.error(new ResponseStatusException(status, stored.ending().text()));
    }
    response.setStatusCode(status);
    if (stored.ending().isRedirect()) {
      headers.set(HttpHeaders.LOCATION, stored.ending().text());
    }
    if (stored.contentType() != null) {
      headers.set(HttpHeaders.CONTENT_TYPE, stored.contentType());
    }
    if (stored.lengthDeclared()) {
      headers.setContentLength(stored.body().length);
    }
    if (stored.body().length == 0) {
      return response.setComplete();
    }
    if (GzippedReplay.needsUnpacking(exchange)) {
      return GzippedReplay.unpack(stored.body(), response);
    }
    return WholeBody.write(stored.body(), stored.ending().kind(), response);
  }
}
