package dev.semel.servlet.internal;

import dev.semel.CommitException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a handler inside a transaction. It stays on this thread, and its response reaches the
 * client only once the transaction has ended as the response says.
 */
final class TransactionalExchange implements Recording.Owner {
  private static final Logger log = LoggerFactory.getLogger(TransactionalExchange.class);

  private final Content content;
  private final Settlement settlement;
  private final Retraction retraction;
  private final Recording recording;
  private final BufferedRequest request;
  private final RecordingResponse response;
  private volatile boolean triedAsync;

  TransactionalExchange(
      HttpServletRequest original,
      HttpServletResponse real,
      Content content,
      Settlement settlement,
      Hooks hooks) {
    this.content = content;
    this.settlement = settlement;
    retraction = new Retraction(original, real, hooks);
    recording = new Recording(real, settlement.route(), this);
    request = new SyncRequest(original);
    response = new RecordingResponse(retraction.revocable(), recording, request);
  }

  void handle(FilterChain chain) throws IOException, ServletException {
    request.setAttribute(Exchange.ATTRIBUTE, this);
    try (content) {
      runHandler(chain);
      settle();
    } catch (CommitException e) {
      settlement.run().release();
      recording.letGoUnsent(() -> {});
      retraction.answer(e);
    } finally {
      settlement.run().release();
    }
  }

  private void runHandler(FilterChain chain) throws IOException, ServletException {
    try {
      chain.doFilter(request, response);
    } catch (IOException | ServletException | RuntimeException | Error e) {
      requireHoldable();
      recording.letGoUnsent(() -> {});
      retraction.wipe();
      throw e;
    }
    requireHoldable();
  }

  private void settle() {
    if (response.getStatus() >= 400 && settlement.framework().handlerThrew(request)) {
      settlement.run().attempt().release();
    }
    try {
      settlement.answered(
          response.snapshot(), recording.isWhole(), request.wasRefusedItsUpload(), false);
    } catch (CommitException e) {
      // The handler's own refusal is still true when its writes are gone.
      if (response.getStatus() < 400 || e.kind() == CommitException.Kind.UNSURE) {
        throw e;
      }
    }
    recording.letGo(retraction::waive, false);
  }

  private void requireHoldable() {
    if (triedAsync || recording.isLive()) {
      String reason =
          triedAsync
              ? "the handler is async, and a transactional route must finish on its own thread"
              : "the response is streamed or over max-response, and a transactional route must hold"
                  + " all of it until the commit";
      log.error("Rolled back on {}, because {}", settlement.route().name(), reason);
      throw new CommitException(CommitException.Kind.ROLLED_BACK, reason, null);
    }
  }

  @Override
  public boolean holdsEverything() {
    return true;
  }

  private final class SyncRequest extends BufferedRequest {
    SyncRequest(HttpServletRequest original) {
      super(original, content);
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
