package dev.semel.servlet.internal;

import dev.semel.Attempt;
import dev.semel.CommitException;
import dev.semel.Decision;
import dev.semel.internal.http.Problems;
import dev.semel.internal.http.RunEnder;
import dev.semel.internal.run.CallsHandler;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.RunScope;
import dev.semel.internal.run.TransactionHold;
import dev.semel.internal.run.Verdict;
import dev.semel.servlet.Problem;
import dev.semel.servlet.internal.request.BufferedRequest;
import dev.semel.servlet.internal.request.KeptBody;
import dev.semel.servlet.internal.response.Recording;
import dev.semel.servlet.internal.response.RecordingResponse;
import dev.semel.servlet.internal.response.RevocableResponse;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a handler inside a transaction. It stays on this thread, and its response is held
 * until the commit or rollback. A 4xx may commit, and an exception always rolls back. If the commit
 * fails, a problem is sent in place of the response.
 */
final class TransactionalExchange implements PendingTransaction, CallsHandler {
  private static final Logger log = LoggerFactory.getLogger(TransactionalExchange.class);

  private final KeyedRequest keyed;
  private final HandlerReport report;
  private final RevocableResponse revocable;
  private final Recording recording;
  private final BufferedRequest request;
  private final RecordingResponse response;
  private final EarlyAttempt early;

  /** Null until the key is won. */
  private @Nullable RunEnder ender;

  /** The answer to a request that turned out not to be the first with its key. */
  private @Nullable Verdict duplicate;

  /** Why the handler's response must not be sent. */
  private @Nullable CommitException failure;

  private boolean ended;
  private boolean left;
  private volatile boolean triedAsync;

  /** With no run, the key is claimed when the framework calls {@link #begin}. */
  TransactionalExchange(KeyedRequest keyed, @Nullable Run run) {
    this.keyed = keyed;
    report = HandlerReport.attachTo(keyed.request());
    revocable = new RevocableResponse(keyed.response());
    recording = Recording.transactional(keyed.response(), keyed.route());
    request = new SyncRequest();
    response = new RecordingResponse(revocable.forHandler(), recording, request);
    early = new EarlyAttempt(keyed.engine().unclaimed(keyed.call()), this);
    request.setAttribute(Attempt.class.getName(), early);
    if (run != null) {
      ender = keyed.start(run, report);
    }
  }

  void handle(FilterChain chain) throws IOException, ServletException {
    request.setAttribute(Exchange.ATTRIBUTE, this);
    try (KeptBody content = keyed.content()) {
      runHandler(chain);
      end();
      send();
    } finally {
      left = true;
      undo();
    }
  }

  @Override
  public boolean begin() {
    // An error page may forward after the request has left the filter, and must claim nothing.
    if (!left && ender == null && duplicate == null) {
      Verdict verdict = keyed.claim();
      if (verdict instanceof Verdict.Proceed proceed) {
        ender = keyed.start(proceed.run(), report);
        early.become(proceed.run().attempt());
      } else {
        duplicate = verdict;
      }
    }
    return duplicate == null;
  }

  @Override
  public void undo() {
    if (ender != null) {
      var unused = ender.run().abandon();
    }
  }

  @Override
  public boolean seesAllOf(ServletResponse given) {
    return given.equals(response);
  }

  @Override
  public void end() {
    if (ended || ender == null) {
      return;
    }
    ended = true;
    String fault = fault(ender.run().transaction());
    if (fault != null) {
      failure = ender.run().transaction().rollBack(fault);
    } else {
      settle(ender);
    }
  }

  private void runHandler(FilterChain chain) throws IOException, ServletException {
    try (var scope = RunScope.enter(keyed.call().id().reference(), RunProgress.inTransaction())) {
      chain.doFilter(request, response);
    } catch (IOException | ServletException | RuntimeException | Error e) {
      if (duplicate == null && (ender == null || isHoldable())) {
        undo();
        if (wasCommittedEarly()) {
          log.error("The handler failed: reference {}", keyed.call().id().reference(), e);
          return;
        }
        recording.discard();
        revocable.revoke();
        throw e;
      }
    }
  }

  private void settle(RunEnder begun) {
    try {
      var unused = begun.answered(response.snapshot(), recording.isWhole());
    } catch (CommitException e) {
      // The handler's own refusal is still true when its writes are gone.
      if (response.getStatus() < 400 || e.kind() == CommitException.Kind.UNSURE) {
        failure = e;
      }
    }
  }

  private void send() throws IOException {
    Verdict instead =
        wasCommittedEarly() ? new Verdict.Refuse(Decision.OUTCOME_UNKNOWN) : duplicate;
    if (instead != null) {
      recording.discard();
      revocable.revoke();
      keyed.answer(instead);
    } else if (failure != null) {
      recording.discard();
      refuse(failure);
    } else {
      revocable.confirm();
      recording.send(false);
    }
  }

  /** Answers in place of the handler, whose transaction was not committed. */
  private void refuse(CommitException cause) throws IOException {
    Hooks hooks = keyed.hooks();
    Problem known = hooks.framework.explain(cause, keyed.request());
    revocable.revoke();
    hooks.framework.applyCors(keyed.request(), keyed.response());
    ProblemSender.send(
        known != null ? known : PublicForms.problemOf(Problems.notCommitted(cause)),
        hooks.problemWriter(),
        keyed.request(),
        keyed.response());
  }

  /** No answer of the handler's is true then: some of its writes stand, and the rest are gone. */
  private boolean wasCommittedEarly() {
    return ender != null && ender.run().transaction().wasCommittedEarly();
  }

  private boolean isHoldable() {
    return !triedAsync && !recording.isStreamingToClient();
  }

  /** Why the response cannot stand, whatever becomes of the commit. */
  private @Nullable String fault(TransactionHold transaction) {
    if (!isHoldable()) {
      return triedAsync
          ? "the handler is async, and a transactional route must finish on its own thread"
          : "the response is streamed or over max-response, and a transactional route must hold all"
              + " of it until the commit";
    }
    if (report.hasFailed() && report.hasBegun() && response.isBlank()) {
      return "the handler threw an exception";
    }
    Throwable thrown = report.exception();
    return thrown == null || response.getStatus() >= 500 ? null : transaction.objectionTo(thrown);
  }

  private final class SyncRequest extends BufferedRequest {
    SyncRequest() {
      super(keyed.request(), keyed.content());
    }

    @Override
    public AsyncContext startAsync() {
      triedAsync = true;
      throw new IllegalStateException("A transactional route cannot be async");
    }

    @Override
    public AsyncContext startAsync(ServletRequest in, ServletResponse out) {
      return startAsync();
    }

    @Override
    public @Nullable Object getAttribute(String name) {
      response.beforeGetAttribute(name);
      return super.getAttribute(name);
    }
  }
}
