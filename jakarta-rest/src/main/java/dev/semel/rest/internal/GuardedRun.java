package dev.semel.rest.internal;

import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.record.Loss;
import dev.semel.internal.run.Report;
import dev.semel.internal.run.RunScope;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.Response;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One run of a resource method under its key: what a runtime has seen of it, and its end. The calls
 * that end it block until the store has answered, and give the response that the client must get in
 * place of the run's own, if there is one. Only the first end counts.
 */
public final class GuardedRun {
  private final Set<String> ownHeaders = new ConcurrentSkipListSet<>(String.CASE_INSENSITIVE_ORDER);
  private final AtomicBoolean ended = new AtomicBoolean();
  private final RunEnder ender;
  private final Answers answers;
  private final Engine engine;

  /** Whether the method's result exists, so that a later exception is not its own. */
  private volatile boolean hasResult;

  private volatile boolean isSuspended;

  /** Whether the method answers by its result, and has been entered. */
  private volatile boolean answersByResult;

  /** What the method itself has given, before any interceptor. */
  private volatile @Nullable Object ownResult;

  /** Whether the response was given up on, while the work may go on. */
  private volatile BooleanSupplier givenUp = () -> false;

  GuardedRun(RunEnder ender, Answers answers, Engine engine) {
    this.ender = ender;
    this.answers = answers;
    this.engine = engine;
  }

  public Attempt attempt() {
    return ender.run().attempt();
  }

  /** Promises that the method is entered only through {@link #invoke}. Else it counts as begun. */
  public void watchEntry() {
    ender.report().notBegun();
  }

  /** Replaces those of the method's arguments that must report to this run. */
  public void prepare(@Nullable Object[] arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Attempt) {
        arguments[i] = attempt();
      } else if (arguments[i] instanceof AsyncResponse response) {
        var watch = new SuspensionWatch(response);
        givenUp = watch::wasGivenUp;
        isSuspended = true;
        arguments[i] = watch.proxy();
      }
    }
  }

  /** Enters the method's own code, and records that. */
  public @Nullable Object invoke(Callable<@Nullable Object> method, boolean answersLater)
      throws Exception {
    ender.report().enter();
    answersByResult = !isSuspended;
    ownResult = null;
    try (var scope = RunScope.enter(attempt())) {
      try {
        Object result = method.call();
        ownResult = result;
        if (result instanceof Future<?> future) {
          givenUp = future::isCancelled;
        }
        hasResult = !answersLater && !(result instanceof CompletionStage);
        return result;
      } catch (Exception e) {
        undoIfRefused(
            e instanceof InvocationTargetException ? requireNonNullElse(e.getCause(), e) : e);
        throw e;
      }
    }
  }

  /** The response will be an answer to this exception. */
  public void threw(Throwable thrown) {
    RunReport report = ender.report();
    if (hasResult) {
      report.overruled(thrown);
    } else if (!report.hasFailed()) {
      report.threw(Stages.cause(thrown));
    }
  }

  /** The item of a result that is no {@link CompletionStage}, and yet comes later. */
  public void gave(@Nullable Object item) {
    ownResult = item;
  }

  /**
   * A response is about to meet the application's filters.
   *
   * @param ofOtherResult the status of a result that is no standard response, or else 0
   */
  public void responded(ContainerResponseContext response, ToIntFunction<Object> ofOtherResult) {
    ownHeaders.addAll(response.getHeaders().keySet());
    hasResult |= !ender.report().hasFailed();
    Object result = ownResult;
    if (result instanceof CompletionStage<?> later) {
      result = later.toCompletableFuture().exceptionally(failure -> null).getNow(null);
    }
    if (!answersByResult) {
      ender.report().gave(response.getStatus());
    } else if (result instanceof Response own) {
      ender.report().gave(own.getStatus());
    } else {
      ender.report().gave(result == null ? 0 : ofOtherResult.applyAsInt(result));
    }
  }

  /** Starts to hold a response's body. */
  public Recorder record(Recorder.Client client) {
    return new Recorder(this, ender.route(), client);
  }

  /** Ends the run on a response that has no body. */
  public Optional<StoredResponse> answered(int status, Map<String, List<String>> head) {
    return answered(status, head, new byte[0], true);
  }

  /** Ends the run on an exception that nothing has turned into a whole response. */
  public Optional<StoredResponse> escaped(Throwable thrown) {
    Optional<StoredResponse> problem =
        end(
            () -> {
              threw(thrown);
              return ender.failed(Loss.EXCEPTION);
            });
    if (problem.isPresent()) {
      engine.logFailure(ender.route().name(), attempt(), thrown);
    }
    return problem;
  }

  /** Ends the run without having seen its response. A method that has not begun no longer may. */
  public void cutOff() {
    var unused = end(() -> ender.failed(ender.report().hasBegun() ? Loss.CUT_OFF : Loss.EXCEPTION));
  }

  public boolean hasEnded() {
    return ended.get();
  }

  Optional<StoredResponse> answered(
      int status, Map<String, List<String>> head, byte[] body, boolean whole) {
    return end(() -> ender.answered(Heads.toStore(status, head, ownHeaders, body), whole));
  }

  boolean isOverdue() {
    return ender.run().nanosLeft() < 0;
  }

  private Optional<StoredResponse> end(Supplier<CompletableFuture<Optional<ProblemDetails>>> how) {
    if (!ended.compareAndSet(false, true)) {
      return Optional.empty();
    }
    return Stages.result(givenUp.getAsBoolean() ? ender.failed(Loss.CUT_OFF) : how.get())
        .map(answers::of);
  }

  /** Undos run here, since the method's thread still has its tenant and its request scope. */
  private void undoIfRefused(Throwable thrown) {
    if (ender.run().policy().resumes() && ender.run().attempt().endsRun(thrown)) {
      var unused = Stages.result(ender.run().finishSteps(Report.escaped(thrown)));
    }
  }
}
