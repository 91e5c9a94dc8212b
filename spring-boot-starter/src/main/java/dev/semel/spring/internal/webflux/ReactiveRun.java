package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.RunReport.Failure;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.record.Loss;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * One run of the handler. When the chain ends, the response is taken, the key is settled, and then
 * the response is sent.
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
  private final KeptExchange exchange;
  private final Answers answers;
  private final HandlerWatch watch;
  private final List<WebExceptionHandler> errorHandlers;
  private final AtomicBoolean errorTaken = new AtomicBoolean();
  private volatile RecordingResponse response;
  private volatile boolean overdue;
  private volatile boolean cutOff;

  ReactiveRun(
      RunEnder ender, KeptExchange request, Client client, Dispatch dispatch, Answers answers) {
    this.answers = answers;
    this.ender = ender;
    response = new RecordingResponse(request.getResponse(), client, ender.route(), ender.run());
    exchange = request.answeredBy(response);
    watch = new HandlerWatch(ender.report(), dispatch);
    errorHandlers = dispatch.errorHandlers();
  }

  /** The run whose error is on its way out, if nobody else has taken it. */
  static @Nullable ReactiveRun takeFailed(ServerWebExchange exchange) {
    return exchange.getAttributes().remove(AWAITS_ERROR_PAGE) instanceof ReactiveRun run
            && run.takeError()
        ? run
        : null;
  }

  Mono<Void> handle(WebFilterChain chain) {
    exchange.getAttributes().put(Attempt.class.getName(), attempt());
    exchange.getAttributes().put(GuardedRun.class.getName(), this);
    watch.attachTo(exchange);
    Mono<Void> handler =
        LogContext.with(attempt().reference(), exchange.passTo(chain))
            .contextWrite(watch::addTo)
            .takeUntilOther(abandonment());
    return exchange.use(
        () ->
            whenOver(withFatalErrors(handler).then(Mono.defer(this::requireAnswer)), this::failed));
  }

  @Override
  public Attempt attempt() {
    return ender.run().attempt();
  }

  @Override
  public void cutOff() {
    cutOff = true;
  }

  @Override
  public Mono<Void> refuse(ProblemDetails problem) {
    return Mono.defer(
        () -> {
          if (response.recording().hasReachedClient()) {
            return Mono.error(
                new IllegalStateException(
                    "The response has begun, and cannot be replaced by: " + problem.title()));
          }
          response = response.afresh();
          return answers.refuse(problem, exchange.answeredBy(response));
        });
  }

  /** Lets the application's exception handlers answer the error, and ends the run on that. */
  Mono<Void> render(ServerWebExchange server, Throwable failure, Client client) {
    response.redirectTo(server.getResponse(), client);
    ServerWebExchange page = server.mutate().response(response).build();
    Mono<Void> rendering = Mono.error(failure);
    for (WebExceptionHandler handler : errorHandlers) {
      rendering = rendering.onErrorResume(unanswered -> handler.handle(page, unanswered));
    }
    return withFatalErrors(rendering)
        .materialize()
        .flatMap(
            end -> {
              if (end.hasError()) {
                Throwable unanswered = requireNonNull(end.getThrowable());
                return doubt(Loss.EXCEPTION).then(Mono.defer(() -> passOn(unanswered)));
              }
              // A bare 500 is what is left when nobody knows the exception, and so is no answer.
              return response.status() == 500 && statusOf(failure) == null
                  ? doubt(Loss.EXCEPTION).then(send())
                  : whenOver(Mono.empty(), other -> doubt(Loss.EXCEPTION).then(Mono.error(other)));
            });
  }

  /** Runs the commit actions that were added behind the filter, as their headers are stored too. */
  private Mono<Void> whenOver(Mono<Void> work, Function<Throwable, Mono<Void>> onFailure) {
    return work.then(Mono.fromSupplier(response::isCommitted))
        .flatMap(
            committed ->
                response.wasBypassed() || (overdue && !committed)
                    ? Mono.just(doubt(Loss.CUT_OFF))
                    : response.setComplete().then(Mono.fromSupplier(() -> answered(committed))))
        .onErrorResume(failure -> Mono.just(onFailure.apply(failure)))
        .flatMap(Function.identity());
  }

  private Mono<Void> answered(boolean committed) {
    Recording recording = response.recording();
    return settle(() -> ender.answered(response.snapshot(), recording.isWhole(), false, false))
        // Otherwise the run's lease would be renewed until max-run.
        .onErrorResume(failure -> doubt(Loss.EXCEPTION).then(Mono.error(failure)))
        .then(recording.send(committed));
  }

  private Mono<Void> failed(Throwable failure) {
    watch.escaped(failure);
    return settle(() -> ender.threw(failure, Failure.THROWN))
        .then(
            Mono.defer(
                () -> {
                  if (response.isCommitted() || response.wasBypassed() || isDenial()) {
                    return doubt(Loss.EXCEPTION).then(Mono.defer(() -> passOn(failure)));
                  }
                  return response.client().isGone()
                      ? render(exchange, failure, response.client())
                      : awaitErrorPage(failure);
                }));
  }

  private Mono<Void> awaitErrorPage(Throwable failure) {
    exchange.getAttributes().put(AWAITS_ERROR_PAGE, this);
    Mono<Void> unseen = Mono.defer(() -> takeError() ? endWithoutPage(failure) : Mono.empty());
    Mono.delay(ERROR_WAIT).then(unseen).subscribe();
    response.giveHead().beforeCommit(() -> unseen.then(runCommitActions()));
    return Mono.error(failure);
  }

  /** A filter in front has answered. Only an exception that names its status can be shown again. */
  private Mono<Void> endWithoutPage(Throwable failure) {
    HttpStatusCode status = statusOf(failure);
    String reason = failure instanceof ResponseStatusException named ? named.getReason() : null;
    return status == null
        ? doubt(Loss.EXCEPTION)
        : settle(
            () -> ender.answered(StoredResponse.error(status.value(), reason), true, false, false));
  }

  /** Leaves the answer to the server, with the response as far as the handler had come. */
  private Mono<Void> passOn(Throwable failure) {
    Recording recording = response.recording();
    if (!response.isCommitted()) {
      response.giveHead().beforeCommit(this::runCommitActions);
      return Mono.error(failure);
    }
    if (!recording.isBroken()) {
      return send().then(Mono.error(failure));
    }
    HttpStatusCode status = statusOf(failure);
    if (status != null && status.is5xxServerError() && !recording.hasReachedClient()) {
      // The client has seen nothing yet, so it can be told what went wrong, as by a gateway's 502.
      recording.discard();
      return Mono.error(failure);
    }
    return recording.breakOff(failure);
  }

  /** For a response that was written in front of the filter, and is about to be committed. */
  private Mono<Void> runCommitActions() {
    return Mono.defer(
        () ->
            response.isCommitted()
                ? Mono.empty()
                : response.setComplete().then(Mono.fromRunnable(response::giveHeaders)));
  }

  /**
   * Spring swallows an exception that looks like a client's hang-up. The broken connection may have
   * been one that the handler opened, and the empty response would then pass for a success.
   */
  private Mono<Void> requireAnswer() {
    RunReport report = ender.report();
    return report.failedAs(Failure.TAKEN_FOR_HANG_UP)
            && !report.neverBegan()
            && response.status() / 100 == 2
            && response.recording().isEmpty()
        ? Mono.error(
            new IllegalStateException(
                "The handler threw, and nothing answered that", report.exception()))
        : Mono.empty();
  }

  /** Signals once the client is gone and {@code max-run} is over, when nobody waits for the run. */
  private Mono<Long> abandonment() {
    return response
        .client()
        .hangUp()
        .then(Mono.defer(() -> Mono.delay(Duration.ofNanos(Math.max(0, ender.run().nanosLeft())))))
        .doOnNext(tick -> overdue = true);
  }

  /** A filter in front will answer it, and the run has been ended for that. */
  private boolean isDenial() {
    return ender.report().failedAs(Failure.DENIAL)
        || ender.report().failedAs(Failure.DENIED_MIDWAY);
  }

  private boolean takeError() {
    return errorTaken.compareAndSet(false, true);
  }

  private Mono<Void> send() {
    return response.recording().send(true);
  }

  private Mono<Void> doubt(Loss loss) {
    return settle(() -> ender.failed(loss, false));
  }

  private Mono<Void> settle(Supplier<CompletionStage<?>> end) {
    return Mono.defer(
            () ->
                Mono.fromFuture(
                    (cutOff ? ender.failed(Loss.CUT_OFF, false) : end.get()).toCompletableFuture(),
                    true))
        .then();
  }

  /** Reactor throws these past every operator, which would leave the run open until max-run. */
  private static Mono<Void> withFatalErrors(Mono<Void> work) {
    return Mono.fromDirect(
        subscriber -> {
          try {
            work.subscribe(subscriber);
          } catch (VirtualMachineError | LinkageError e) {
            subscriber.onError(new IllegalStateException("The handler failed", e));
          }
        });
  }

  /** The status that an exception names for itself, if it does. */
  private static @Nullable HttpStatusCode statusOf(Throwable failure) {
    if (failure instanceof ErrorResponse named) {
      return named.getStatusCode();
    }
    ResponseStatus annotation =
        AnnotatedElementUtils.findMergedAnnotation(failure.getClass(), ResponseStatus.class);
    return annotation == null ? null : annotation.code();
  }
}
