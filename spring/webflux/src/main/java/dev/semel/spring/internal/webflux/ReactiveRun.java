package dev.semel.spring.internal.webflux;

import dev.semel.Attempt;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.record.Loss;
import dev.semel.spring.internal.reactive.Loop;
import dev.semel.spring.internal.reactive.RunContext;
import dev.semel.spring.internal.web.Failures;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilterChain;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * One run of the handler. When the chain ends, its response leaves through the {@link RunExit}.
 *
 * <p>An error passes the filters in front and is rendered outside them. So the run stays open until
 * {@link ErrorRecorder} hands the error back, or one of those filters answers it.
 */
final class ReactiveRun implements GuardedRun {
  private static final String AWAITS_ERROR_PAGE = ReactiveRun.class.getName();

  /**
   * After this long, an error that has led to no response is taken to have been lost on its way.
   */
  private static final Duration ERROR_WAIT = Duration.ofSeconds(2);

  private final RunEnder ender;
  private final RunExit exit;
  private final KeptExchange exchange;
  private final Dispatch dispatch;
  private final HandlerWatch watch;
  private final AtomicBoolean errorTaken = new AtomicBoolean();
  private final Disposable.Swap errorTimer = Disposables.swap();

  /** Whether the client is gone and {@code max-run} is over, so that nobody waits for the run. */
  private volatile boolean overdue;

  ReactiveRun(RunEnder ender, RunExit exit, KeptExchange request, Dispatch dispatch) {
    this.ender = ender;
    this.exit = exit;
    this.dispatch = dispatch;
    exchange = request.answeredBy(exit.response());
    watch = new HandlerWatch(ender.report(), dispatch);
  }

  /** The run whose error is on its way out, if nobody else has taken it. */
  static @Nullable ReactiveRun takeFailed(ServerWebExchange exchange) {
    return exchange.getAttributes().remove(AWAITS_ERROR_PAGE) instanceof ReactiveRun run
            && run.takeError()
        ? run
        : null;
  }

  Mono<Void> handle(WebFilterChain chain, Loop loop) {
    exchange.getAttributes().put(Attempt.class.getName(), attempt());
    exchange.getAttributes().put(GuardedRun.class.getName(), this);
    watch.attachTo(exchange);
    Mono<Void> handler =
        exit.response()
            .client()
            .withGrace(
                RunContext.within(attempt(), loop, () -> exchange.passTo(chain)),
                ender.run()::nanosLeft,
                () -> overdue = true);
    return exchange.use(whenOver(handler, this::requireAnswer, exit::answered, this::failed));
  }

  @Override
  public Attempt attempt() {
    return ender.run().attempt();
  }

  @Override
  public void cutOff() {
    exit.cutOff();
  }

  @Override
  public Mono<Void> refuse(ProblemDetails problem) {
    return Mono.defer(
        () ->
            exit.response().recording().hasReachedClient()
                ? Mono.error(
                    new IllegalStateException(
                        "The response has begun, and cannot be replaced by: " + problem.title()))
                : exit.refuse(problem, header -> false));
  }

  /** Lets the application's exception handlers answer the error, and ends the run on that. */
  Mono<Void> render(ServerWebExchange server, Throwable failure, Client client) {
    RecordingResponse response = exit.response();
    response.redirectTo(server.getResponse(), client);
    ServerWebExchange page = server.mutate().response(response).build();
    Mono<Void> rendering = Mono.error(failure);
    for (WebExceptionHandler handler : dispatch.errorHandlers()) {
      rendering = rendering.onErrorResume(unanswered -> handler.handle(page, unanswered));
    }
    // A bare 500 is what is left when nobody knows the exception, and so is no answer.
    return whenOver(
        rendering,
        () -> {},
        committed ->
            response.status() == 500 && RunExit.statusOf(failure) == null
                ? exit.unanswered()
                : exit.answered(committed),
        exit::escaped);
  }

  /**
   * Runs the commit actions that were added behind the filter, as their headers are stored too.
   *
   * @param check throws if the work has failed without saying so
   */
  private Mono<Void> whenOver(
      Mono<Void> work,
      Runnable check,
      Function<Boolean, Mono<Void>> onAnswer,
      Function<Throwable, Mono<Void>> onFailure) {
    return work.then(
            Mono.defer(
                () -> {
                  check.run();
                  RecordingResponse response = exit.response();
                  if (response.isCommitted()) {
                    return Mono.just(onAnswer.apply(true));
                  }
                  return response.wasBypassed() || overdue
                      ? Mono.just(exit.lose(Loss.CUT_OFF).then())
                      : response.setComplete().then(Mono.fromSupplier(() -> onAnswer.apply(false)));
                }))
        .onErrorResume(failure -> Mono.just(onFailure.apply(failure)))
        .flatMap(Function.identity());
  }

  private Mono<Void> failed(Throwable failure) {
    watch.escaped(failure);
    RecordingResponse response = exit.response();
    if (exit.isDenied() || response.isCommitted() || response.wasBypassed()) {
      return exit.escaped(failure);
    }
    // A filter in front could give a resumable run's client the 4xx that it must never get.
    if (response.client().isGone() || ender.mayBeResumed()) {
      return render(exchange.getDelegate(), failure, response.client());
    }
    exchange.getAttributes().put(AWAITS_ERROR_PAGE, this);
    Mono<Void> unseen =
        Mono.defer(() -> takeError() ? exit.answeredInFront(failure) : Mono.empty());
    errorTimer.update(Mono.delay(ERROR_WAIT).subscribe(tick -> unseen.subscribe()));
    exit.leaveOpen().beforeCommit(() -> unseen);
    return Mono.error(failure);
  }

  /**
   * Spring swallows an exception that looks like a client's hang-up. The broken connection may have
   * been one that the handler opened, and the empty response would then pass for a success.
   */
  private void requireAnswer() {
    RunReport report = ender.report();
    RecordingResponse response = exit.response();
    Throwable thrown = report.exception();
    if (thrown != null
        && Failures.isTakenForHangUp(thrown)
        && report.hasBegun()
        && response.status() / 100 == 2
        && response.recording().isEmpty()) {
      throw new IllegalStateException("The handler threw, and nothing answered that", thrown);
    }
  }

  private boolean takeError() {
    errorTimer.dispose();
    return errorTaken.compareAndSet(false, true);
  }
}
