package dev.semel.it.chaos;

import dev.semel.Attempt;
import dev.semel.Decision;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Inquiry;
import dev.semel.it.WebFluxApp;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.servlet.Finding;
import dev.semel.servlet.Reply;
import dev.semel.spring.reactive.ReactiveReconciler;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;
import reactor.core.publisher.Mono;

/**
 * The starter on Netty, called over HTTP. One client in five hangs up as its handler begins. A
 * reconciler serves a whole application, so there is one application with it and one without.
 */
final class WebFluxFront implements Front {
  private final Map<String, Visit> visits = new ConcurrentHashMap<>();
  private final AtomicLong lastVisit = new AtomicLong();
  private final WebFluxApp plain;
  private final WebFluxApp reconciled;

  WebFluxFront(Store store, Duration lease) {
    plain = start(store, lease, null);
    reconciled = start(store, lease, (attempt, exchange) -> Mono.just(visitOf(exchange).finding()));
  }

  @Override
  public Turn begin(String key, boolean renewed, Supplier<Inquiry.Answer> reconciler) {
    long number = lastVisit.incrementAndGet();
    var visit = new Visit(reconciler);
    visits.put(Long.toString(number), visit);
    Http request =
        Http.post((reconciler == null ? plain : reconciled).port(), renewed ? "/" : "/unrenewed")
            .key(key)
            .header("X-Visit", Long.toString(number));
    // The client of an owner that "died" must not time out, which would end the run.
    visit.answer = Http.start(request.builder().timeout(Duration.ofHours(1)).build());
    CompletableFuture.anyOf(visit.answer, visit.begun).join();
    visits.remove(Long.toString(number));
    if (visit.begun.isDone()) {
      if (renewed && number % 5 == 0) {
        visit.hungUp = true;
        visit.answer.cancel(true);
      }
      return new Turn(Decision.RUN, null, visit);
    }
    Answer answer = visit.answer.join();
    if (answer.isReplay()) {
      return new Turn(Decision.REPLAY, answer.body(), null);
    }
    return Stream.of(Decision.values())
        .filter(decision -> answer.outcome().endsWith(" " + decision.code()))
        .map(decision -> new Turn(decision, null, null))
        .findFirst()
        .orElseThrow(() -> new AssertionError("Neither a replay nor a refusal: " + answer));
  }

  @Override
  public void close() {
    plain.close();
    reconciled.close();
  }

  private WebFluxApp start(Store store, Duration lease, ReactiveReconciler reconciler) {
    WebHandler handler = exchange -> visitOf(exchange).handle(exchange);
    return new WebFluxApp(
        beans -> {
          beans.getBeanFactory().registerSingleton("store", store);
          beans.getBeanFactory().registerSingleton("webHandler", handler);
          if (reconciler != null) {
            beans.getBeanFactory().registerSingleton("reconciler", reconciler);
          }
        },
        "store-timeout=400ms",
        "lease=" + lease,
        "compare=key",
        // A key is sent to both paths, which must say that they share their keys.
        "key-space=chaos",
        "paths=/",
        "routes.unrenewed.paths=/unrenewed",
        "routes.unrenewed.max-run=1ms");
  }

  private Visit visitOf(ServerWebExchange exchange) {
    return visits.get(exchange.getRequest().getHeaders().getFirst("X-Visit"));
  }

  /** One request, as both its client and its handler see it. */
  private static final class Visit implements Owner {
    final CompletableFuture<Void> begun = new CompletableFuture<>();
    final CompletableFuture<Optional<Result>> end = new CompletableFuture<>();
    final Supplier<Inquiry.Answer> reconciler;
    CompletableFuture<Answer> answer;
    boolean hungUp;

    Visit(Supplier<Inquiry.Answer> reconciler) {
      this.reconciler = reconciler;
    }

    Mono<Void> handle(ServerWebExchange exchange) {
      begun.complete(null);
      ServerHttpResponse response = exchange.getResponse();
      return Mono.fromFuture(end)
          .flatMap(
              result -> {
                if (result.isEmpty()) {
                  exchange.<Attempt>getRequiredAttribute(Attempt.class.getName()).release();
                  return response.setComplete();
                }
                return response.writeWith(
                    Mono.just(response.bufferFactory().wrap(result.get().whole())));
              });
    }

    Finding finding() {
      Inquiry.Answer found = reconciler.get();
      if (found instanceof Inquiry.Done done) {
        return Finding.done(Reply.of(200).withBody("text/plain", done.result().whole()));
      }
      return found == Inquiry.Open.NOT_DONE ? Finding.notDone() : Finding.unknown();
    }

    @Override
    public void complete(Result result) {
      end.complete(Optional.of(result));
      if (!hungUp && !Arrays.equals(answer.join().body(), result.whole())) {
        throw new AssertionError("The first caller did not get its result: " + answer.join());
      }
    }

    @Override
    public void release() {
      end.complete(Optional.empty());
      if (!hungUp) {
        answer.join();
      }
    }
  }
}
