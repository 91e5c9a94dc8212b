package dev.semel.servlet.internal;

import dev.semel.internal.http.Route;
import dev.semel.internal.record.Loss;
import dev.semel.servlet.internal.request.KeptBody;
import jakarta.servlet.FilterChain;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One run of the handler, from its first dispatch until its response is recorded and sent. */
final class Exchange implements Recording.Owner {
  static final String ATTRIBUTE = Exchange.class.getName();

  private final HttpServletRequest original;
  private final KeptBody content;
  private final @Nullable RunReporter settlement;
  private final AsyncCycle async;
  private final Recording recording;
  private final GuardedRequest request;
  private final RecordingResponse response;
  private volatile boolean inFirstDispatch = true;
  private volatile boolean dispatched;

  /** Without a settlement nothing is recorded or held, and the handler only gets its body back. */
  Exchange(
      HttpServletRequest original,
      HttpServletResponse real,
      Route route,
      KeptBody content,
      @Nullable RunReporter settlement,
      Vigil.Limit vigils) {
    this.original = original;
    this.content = content;
    this.settlement = settlement;
    async = new AsyncCycle(this, vigils);
    recording = new Recording(real, route, this);
    request = new GuardedRequest(original, content, async, this::response);
    response = new RecordingResponse(real, recording, request);
    if (settlement == null) {
      recording.letGo(() -> {}, false);
    }
  }

  void handle(FilterChain chain) throws IOException, ServletException {
    original.setAttribute(ATTRIBUTE, this);
    try {
      supervise(request, response, chain);
    } finally {
      inFirstDispatch = false;
      if (!async.hasStarted()) {
        close();
      }
    }
  }

  /**
   * A container passes in what {@code startAsync} was given, but a mock passes in its own objects.
   */
  void resume(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    boolean wrapped =
        out.equals(response)
            || (out instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(response));
    supervise(in, wrapped ? out : response, chain);
  }

  private void supervise(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    if (!async.enterDispatch()) {
      chain.doFilter(in, out);
      return;
    }
    boolean returned = false;
    try {
      chain.doFilter(in, out);
      if (settlement != null && !original.isAsyncStarted()) {
        requireAnswer(settlement.report());
      }
      if (!async.hasStarted() && original.isAsyncStarted()) {
        // The handler unwrapped the request, so its response goes round the recording.
        async.started(original.getAsyncContext(), true);
        recording.letGo(() -> abandon(Loss.CUT_OFF), true);
      }
      returned = true;
    } catch (IOException | ServletException | RuntimeException e) {
      if (settlement != null && !async.hasStarted()) {
        settlement.threw(e);
      }
      throw e;
    } finally {
      if (!returned) {
        fail(async.isOpen() ? Loss.CUT_OFF : Loss.EXCEPTION);
      }
      async.leaveDispatch();
    }
  }

  /**
   * The connection that broke may have been the handler's own, and an empty 200 would hide that.
   */
  private void requireAnswer(HandlerReport report) throws ServletException {
    if (report.failedAs(HandlerReport.Failure.TAKEN_FOR_HANG_UP)
        && !report.neverBegan()
        && response.isBlank()) {
      throw new ServletException(
          "The handler threw, and nothing answered that", report.exception());
    }
  }

  /** Records the response, and then sends it. */
  void finish() {
    recording.letGo(this::record, false);
  }

  /**
   * Notes that the outcome is unknown, and leaves the response to the container's error handling.
   */
  void fail(Loss loss) {
    // First, and outside the recording's lock: a write to a slow client may be holding that.
    abandon(loss);
    recording.letGo(() -> {}, true);
  }

  void beforeDispatch() {
    dispatched = true;
    recording.passOn();
  }

  /**
   * The container has ended the request before the filter did: after a hang-up, or a dispatch that
   * did not pass through the filter. That dispatch may have thrown, or never have run.
   */
  void containerFinished(boolean handlerCompleted, boolean handlerEnded, boolean failed) {
    recording.letGoUnsent(
        () -> {
          boolean hungUp = recording.hasClientHungUp() && recording.isLive();
          boolean threw = original.getAttribute(RequestDispatcher.ERROR_EXCEPTION) != null;
          if (handlerCompleted
              || (handlerEnded && (hungUp || (!failed && !threw && response.isTouched())))) {
            record();
          } else {
            abandon(handlerEnded ? Loss.EXCEPTION : Loss.CUT_OFF);
          }
        });
  }

  /** In the first dispatch the handler may yet throw, so the record waits for its return. */
  @Override
  public void responseEnded() {
    if (!inFirstDispatch) {
      async.responseEnded();
    }
  }

  @Override
  public boolean isPastMaxRun() {
    return settlement != null && settlement.run().nanosLeft() < 0;
  }

  @Override
  public void handlerWasStopped() {
    async.giveUpOrphan();
  }

  void sendServerError() {
    if (!response.isCommitted()) {
      response.endWithError(HttpServletResponse.SC_INTERNAL_SERVER_ERROR, null);
    }
  }

  boolean isOver() {
    return recording.isLetGo();
  }

  Recording recording() {
    return recording;
  }

  void close() {
    content.close();
  }

  private RecordingResponse response() {
    return response;
  }

  private void record() {
    if (settlement == null) {
      return;
    }
    try {
      settlement.answered(
          response.snapshot(), recording.isWhole(), request.wasRefusedItsUpload(), dispatched);
    } finally {
      // Does nothing if the run has ended. Otherwise its lease would be renewed until max-run.
      settlement.run().abandon(Loss.EXCEPTION);
    }
  }

  private void abandon(Loss loss) {
    if (settlement != null) {
      settlement.failed(loss, request.wasRefusedItsUpload());
    }
  }
}
