package dev.semel.servlet.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.delivery.Stages;
import dev.semel.internal.http.ProblemDetails;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.http.RunReport;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.record.Loss;
import dev.semel.internal.run.RunScope;
import dev.semel.servlet.internal.async.AsyncCycle;
import dev.semel.servlet.internal.async.HangUpWait;
import dev.semel.servlet.internal.container.Containers;
import dev.semel.servlet.internal.request.BufferedRequest;
import dev.semel.servlet.internal.request.Callbacks;
import dev.semel.servlet.internal.request.KeptBody;
import dev.semel.servlet.internal.response.Recording;
import dev.semel.servlet.internal.response.RecordingResponse;
import dev.semel.servlet.internal.response.ResponseExit;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One run of the handler outside any transaction of Semel's: under a lease, or unguarded. When the
 * handler returns, its response leaves through the {@link ResponseExit}. If it has gone async, an
 * {@link AsyncCycle} decides when that happens.
 */
final class Exchange {
  static final String ATTRIBUTE = Exchange.class.getName();

  /**
   * Where Spring MVC leaves an exception that its handlers have answered, with or without the
   * starter.
   */
  private static final String ANSWERED_EXCEPTION =
      "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

  private final HttpServletRequest original;
  private final KeptBody content;
  private final @Nullable RunEnder ender;
  private final @Nullable KeyedRequest keyed;
  private final Framework framework;
  private final HangUpWait.Limit hangUpWaits;
  private final HandlerRequest request;
  private final RecordingResponse response;
  private final ResponseExit exit;

  /** Null for a synchronous request. */
  private volatile @Nullable AsyncCycle async;

  private volatile boolean mayTimeOutUnseen;

  /** The run of a request that holds its key. */
  Exchange(KeyedRequest keyed, RunEnder ender, HangUpWait.Limit hangUpWaits) {
    this(
        keyed.request(),
        keyed.response(),
        keyed.route(),
        keyed.content(),
        keyed,
        ender,
        keyed.hooks().framework,
        hangUpWaits);
  }

  /** Nothing is recorded or held, and the handler only gets its body back. */
  Exchange(
      HttpServletRequest original,
      HttpServletResponse real,
      Route route,
      KeptBody content,
      Framework framework,
      HangUpWait.Limit hangUpWaits) {
    this(original, real, route, content, null, null, framework, hangUpWaits);
  }

  private Exchange(
      HttpServletRequest original,
      HttpServletResponse real,
      Route route,
      KeptBody content,
      @Nullable KeyedRequest keyed,
      @Nullable RunEnder ender,
      Framework framework,
      HangUpWait.Limit hangUpWaits) {
    this.original = original;
    this.content = content;
    this.keyed = keyed;
    this.ender = ender;
    this.framework = framework;
    this.hangUpWaits = hangUpWaits;
    request = new HandlerRequest();
    Recording recording =
        Recording.leased(real, route, () -> ender != null && ender.run().nanosLeft() < 0);
    response = new RecordingResponse(real, recording, request);
    exit = new ResponseExit(response, ender == null ? null : new Settler(ender));
  }

  void handle(FilterChain chain) throws IOException, ServletException {
    original.setAttribute(ATTRIBUTE, this);
    try {
      dispatch(request, response, chain);
    } finally {
      if (startedCycle() == null) {
        content.close();
      }
    }
  }

  /** An async dispatch. A container passes in what {@code startAsync} got, but a mock its own. */
  void resume(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    boolean wrapped =
        out.equals(response)
            || (out instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(response));
    AsyncCycle cycle = startedCycle();
    if (cycle != null && cycle.enterDispatch()) {
      dispatch(in, wrapped ? out : response, chain);
    } else {
      chain.doFilter(in, wrapped ? out : response);
    }
  }

  private void dispatch(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    boolean returned = false;
    try (RunScope scope = ender == null ? null : RunScope.enter(ender.run().attempt())) {
      chain.doFilter(in, out);
      if (!original.isAsyncStarted()) {
        requireAnswer();
      } else if (startedCycle() == null) {
        // The handler unwrapped the request, so its response goes round the recording.
        cycle().started(original.getAsyncContext(), true);
        exit.fail(Loss.CUT_OFF);
      }
      returned = true;
    } catch (IOException | ServletException | RuntimeException e) {
      returned = answerInstead(e);
      if (!returned) {
        throw e;
      }
    } finally {
      AsyncCycle cycle = startedCycle();
      if (cycle != null) {
        cycle.leaveDispatch(returned);
      } else if (returned) {
        exit.finish(false);
      } else {
        exit.fail(Loss.EXCEPTION);
      }
    }
  }

  /**
   * Reports an exception. True if a problem has been sent in its place, as its run may be resumed.
   */
  private boolean answerInstead(Exception thrown) {
    if (ender == null || (startedCycle() != null && !ender.mayBeResumed())) {
      return false;
    }
    Throwable own =
        thrown instanceof ServletException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    Optional<ResponseExit.Replacement> problem =
        replacementOf(ender.threw(own, framework.isDenial(thrown)));
    if (problem.isEmpty() || !exit.replace(problem.get())) {
      return false;
    }
    requireNonNull(keyed).engine().logFailure(keyed.route().name(), ender.run().attempt(), thrown);
    return true;
  }

  private Optional<ResponseExit.Replacement> replacementOf(
      CompletableFuture<Optional<ProblemDetails>> ended) {
    return Stages.result(ended).map(problem -> new ProblemInstead(problem, requireNonNull(keyed)));
  }

  /**
   * A framework swallows an exception that looks like a client's hang-up. The broken connection may
   * have been one that the handler opened, and the empty response would then pass for a success.
   */
  private void requireAnswer() throws ServletException {
    Throwable thrown =
        ender == null || !ender.report().hasBegun() ? null : ender.report().exception();
    if (thrown != null && framework.takesForHangUp(thrown) && response.isBlank()) {
      throw new ServletException("The handler threw, and nothing answered that", thrown);
    }
  }

  private synchronized AsyncCycle cycle() {
    AsyncCycle cycle = async;
    if (cycle == null) {
      mayTimeOutUnseen = Containers.timesOutUnseen(original);
      cycle = new AsyncCycle(original, exit, content, hangUpWaits);
      async = cycle;
    }
    return cycle;
  }

  private @Nullable AsyncCycle startedCycle() {
    AsyncCycle cycle = async;
    return cycle != null && cycle.hasStarted() ? cycle : null;
  }

  private final class Settler implements ResponseExit.Settler {
    private final RunEnder ender;

    Settler(RunEnder ender) {
      this.ender = ender;
    }

    @Override
    public Optional<ResponseExit.Replacement> answered(
        StoredResponse response, boolean whole, boolean dispatched) {
      RunReport report = ender.report();
      if (!report.hasFailed()
          && original.getAttribute(ANSWERED_EXCEPTION) instanceof Throwable answered) {
        report.threw(answered);
      }
      if (dispatched
          && !report.hasFailed()
          && (response.status() == 401 || response.status() == 403)) {
        // A security filter can deny the dispatch that only reports work which is already done.
        report.overruled(null);
      }
      if (mayTimeOutUnseen && !report.hasFailed() && response.status() >= 400) {
        // This may be the answer to such a timeout, while the work goes on.
        report.overruled(null);
      }
      return replacementOf(ender.answered(response, whole));
    }

    @Override
    public void failed(Loss loss) {
      var unused = ender.failed(loss);
    }
  }

  /** The request that the handler sees: its body is kept, and going async keeps the recording. */
  private final class HandlerRequest extends BufferedRequest {
    HandlerRequest() {
      super(original, content);
    }

    /** The container would hand out its own request and response, which go round the filter. */
    @Override
    public AsyncContext startAsync() {
      return cycle().started(super.startAsync(this, response), true);
    }

    @Override
    public AsyncContext startAsync(ServletRequest in, ServletResponse out) {
      return cycle().started(super.startAsync(in, out), in == this && out == response);
    }

    @Override
    public @Nullable AsyncContext getAsyncContext() {
      AsyncContext real = super.getAsyncContext();
      AsyncCycle cycle = startedCycle();
      return real != null && cycle != null ? cycle.asyncContext() : real;
    }

    @Override
    public @Nullable Object getAttribute(String name) {
      response.beforeGetAttribute(name);
      return super.getAttribute(name);
    }

    @Override
    public Callbacks callbacks() {
      return isAsyncStarted() ? cycle().callbacks() : super.callbacks();
    }
  }
}
