package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.Decision;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.micrometer.Spans;
import dev.semel.internal.record.Loss;
import dev.semel.spring.internal.reactive.Loop;
import dev.semel.spring.internal.web.Failures;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * The way out for a run: its response is taken, the key is settled, and then the response is sent.
 * A resumable run's client may get a problem instead.
 */
final class RunExit {
  private static final Logger log = LoggerFactory.getLogger(RunExit.class);

  private final RunEnder ender;
  private final KeptExchange request;
  private final Loop loop;
  private final Answers answers;
  private final Engine engine;
  private volatile RecordingResponse response;
  private volatile boolean cutOff;

  RunExit(
      RunEnder ender,
      KeptExchange request,
      Client client,
      Loop loop,
      Answers answers,
      Engine engine) {
    this.ender = ender;
    this.request = request;
    this.loop = loop;
    this.answers = answers;
    this.engine = engine;
    response = new RecordingResponse(request.getResponse(), client, ender.route(), ender.run());
  }

  RecordingResponse response() {
    return response;
  }

  /** Whether the handler's exception denies access, which a filter in front will answer. */
  boolean isDenied() {
    Throwable thrown = ender.report().exception();
    return thrown != null && Failures.isDenial(thrown);
  }

  /** From now on every end counts as {@link Loss#CUT_OFF}. */
  void cutOff() {
    cutOff = true;
  }

  /** Ends the run on its response. One that the handler has not committed is sent uncommitted. */
  Mono<Void> answered(boolean committed) {
    Recording recording = response.recording();
    return settle(() -> ender.answered(response.snapshot(), recording.isWhole()))
        // Otherwise the run's lease would be renewed until max-run.
        .onErrorResume(failure -> lose(Loss.EXCEPTION).then(Mono.error(failure)))
        .flatMap(
            instead ->
                instead.isPresent() && canReplace()
                    ? replace(instead.get())
                    : recording.send(committed));
  }

  /** Ends the run on an exception that nobody knew, and sends the page that was made for it. */
  Mono<Void> unanswered() {
    return lose(Loss.EXCEPTION)
        .flatMap(
            instead ->
                instead.isPresent() && canReplace()
                    ? replace(instead.get())
                    : response.recording().send(true));
  }

  /** Ends the run on an exception, and leaves the answer to what stands in front. */
  Mono<Void> escaped(Throwable failure) {
    return (isDenied() ? settle(() -> ender.threw(failure, true)) : lose(Loss.EXCEPTION))
        .flatMap(
            instead -> {
              if (instead.isEmpty() || !canReplace()) {
                return passOn(failure);
              }
              engine.logFailure(ender.route().name(), ender.run().attempt(), failure);
              return replace(instead.get());
            });
  }

  /** Ends the run on an error whose answer Semel has not seen, and sends nothing. */
  Mono<Void> answeredInFront(Throwable failure) {
    HttpStatusCode status = statusOf(failure);
    String reason = failure instanceof ResponseStatusException named ? named.getReason() : null;
    // Only an exception that names its status can be shown again.
    return (status == null
            ? lose(Loss.EXCEPTION)
            : settle(() -> ender.answered(StoredResponse.error(status.value(), reason), true)))
        .then();
  }

  /** Ends a run that has no response, and sends nothing. */
  Mono<Optional<ProblemDetails>> lose(Loss loss) {
    return settle(() -> ender.failed(loss));
  }

  /** Drops the response but for some headers, and writes a problem to a new one. */
  Mono<Void> refuse(ProblemDetails problem, Predicate<String> keptHeaders) {
    response = response.afresh(keptHeaders);
    return answers.refuse(problem, request.answeredBy(response));
  }

  /** Gives the server's response the head so far, and the commit actions for when it is sent. */
  ServerHttpResponse leaveOpen() {
    ServerHttpResponse real = response.giveHead();
    real.beforeCommit(
        () ->
            Mono.defer(
                () ->
                    response.isCommitted()
                        ? Mono.empty()
                        : response.setComplete().then(Mono.fromRunnable(response::giveHeaders))));
    return real;
  }

  /** The status that an exception names for itself, if it does. */
  static @Nullable HttpStatusCode statusOf(Throwable failure) {
    if (failure instanceof ErrorResponse named) {
      return named.getStatusCode();
    }
    ResponseStatus annotation =
        AnnotatedElementUtils.findMergedAnnotation(failure.getClass(), ResponseStatus.class);
    return annotation == null ? null : annotation.code();
  }

  private boolean canReplace() {
    boolean begun = response.recording().hasReachedClient();
    if (begun) {
      log.warn(
          "A response on {} had begun to reach its client, which therefore does not learn that its"
              + " run is unfinished: reference {}",
          ender.route().name(),
          ender.run().attempt().reference());
    }
    return !begun;
  }

  /** A browser is refused by an exception, which goes on to the error page. */
  private Mono<Void> replace(ProblemDetails problem) {
    Stream.of(Decision.values())
        .filter(decision -> decision.code().equals(problem.code()))
        .forEach(
            decision ->
                Spans.mark(ReactiveGuard.spanOf(request), decision, ender.route().name(), null));
    return refuse(problem, StoredResponse::outlivesReplacement)
        .materialize()
        .flatMap(
            end ->
                end.hasError()
                    ? passOn(requireNonNull(end.getThrowable()))
                    : response.recording().send(true));
  }

  /** Leaves the answer to the server, with the response as far as the handler had come. */
  private Mono<Void> passOn(Throwable failure) {
    Recording recording = response.recording();
    if (!response.isCommitted()) {
      var unused = leaveOpen();
      return Mono.error(failure);
    }
    if (!recording.isBroken()) {
      return recording.send(true).then(Mono.error(failure));
    }
    HttpStatusCode status = statusOf(failure);
    if (status != null && status.is5xxServerError() && !recording.hasReachedClient()) {
      // The client has seen nothing yet, so it can be told what went wrong.
      recording.discard();
      return Mono.error(failure);
    }
    return recording.breakOff(failure);
  }

  private Mono<Optional<ProblemDetails>> settle(
      Supplier<CompletionStage<Optional<ProblemDetails>>> end) {
    return loop.await(() -> cutOff ? ender.failed(Loss.CUT_OFF) : end.get());
  }
}
