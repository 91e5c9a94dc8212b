package dev.semel.servlet.internal.response;

import dev.semel.internal.http.Ending;
import dev.semel.servlet.internal.container.Containers;
import dev.semel.servlet.internal.request.BufferedRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** The response that the handler writes to. Its body and its end go to the {@link Recording}. */
public final class RecordingResponse extends HeaderRecordingResponse {
  private @Nullable RecordingStream stream;
  private @Nullable PrintWriter writer;
  private boolean mayHaveForwarded;

  public RecordingResponse(
      HttpServletResponse response, Recording recording, BufferedRequest request) {
    super(response, recording, request);
  }

  /** At a forward Jetty clears its own response, so that the target chooses its output anew. */
  public void beforeGetAttribute(@Nullable String name) {
    if (name != null && Containers.isJettyStartingForward(name)) {
      resetBuffer();
      stream = null;
      writer = null;
    }
  }

  /** Undertow renders the error page of an async request through this wrapper. */
  private boolean isErrorPage() {
    return recording.isSent() && request.getDispatcherType() == DispatcherType.ERROR;
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    if (isErrorPage()) {
      return super.getOutputStream();
    }
    refuseIf(writer != null, "getWriter() has already been called");
    if (stream == null) {
      recording.useStream(super.getOutputStream());
      boolean printsInOwnCharset = Containers.isJetty(request.getServletContext());
      stream =
          new RecordingStream(
              recording,
              request::callbacks,
              printsInOwnCharset ? this::getCharacterEncoding : null);
    }
    return stream;
  }

  /** Takes the container's writer too, since each container fixes the charset in its own way. */
  @Override
  public PrintWriter getWriter() throws IOException {
    if (isErrorPage()) {
      return super.getWriter();
    }
    if (writer == null) {
      Charset charset;
      if (recording.isCommitted() && !recording.isSent()) {
        // It is too late to add a charset to the content type, which the container's writer would.
        refuseIf(stream != null, "getOutputStream() has already been called");
        charset = Charset.forName(getCharacterEncoding());
        recording.useStream(super.getOutputStream());
      } else {
        PrintWriter real = super.getWriter();
        charset = Charset.forName(getCharacterEncoding());
        recording.useWriter(real, charset);
      }
      writer =
          RecordingWriter.printing(
              recording,
              charset,
              Containers.isUndertow(request.getServletContext()) ? "\r\n" : System.lineSeparator());
    }
    return writer;
  }

  @Override
  public boolean isCommitted() {
    return (recording.isCommitted() && !isErrorPage()) || super.isCommitted();
  }

  @Override
  public void flushBuffer() throws IOException {
    recording.flush();
  }

  @Override
  public void setBufferSize(int size) {
    refuseIf(
        isCommitted() || !recording.isEmpty(),
        "The buffer size cannot change after content is written");
    super.setBufferSize(size);
  }

  @Override
  public void resetBuffer() {
    if (isCommitted() && Containers.isUndertow(request.getServletContext())) {
      return;
    }
    requireUncommitted();
    super.resetBuffer();
    recording.resetBuffer();
    mayHaveForwarded = true;
  }

  @Override
  public void reset() {
    if (isIncluded()) {
      return;
    }
    requireUncommitted();
    super.reset();
    recording.reset();
    forgetHead();
    stream = null;
    writer = null;
  }

  @Override
  public @Nullable ServletResponse getResponse() {
    return mayHaveForwarded && Containers.isTomcatEndingForward() ? null : super.getResponse();
  }

  @Override
  public void sendError(int status) throws IOException {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, @Nullable String message) throws IOException {
    if (Containers.sendsAhead(status, request.getServletContext())) {
      requireUncommitted();
      super.sendError(status, message);
    } else {
      endWithError(status, message);
    }
  }

  public void endWithError(int status, @Nullable String message) {
    end(status, new Ending(Ending.Kind.ERROR, message));
  }

  /** Whether it is an empty success, which is what a container sends when nobody has answered. */
  public boolean isBlank() {
    return getStatus() / 100 == 2
        && recording.isEmpty()
        && recording.ending().kind() == Ending.Kind.PLAIN;
  }

  @Override
  public void sendRedirect(String location) {
    sendRedirect(location, SC_FOUND, true);
  }

  /** Overrides a method of Servlet 6.1. */
  public void sendRedirect(String location, int status) {
    sendRedirect(location, status, true);
  }

  /** Overrides a method of Servlet 6.1. */
  public void sendRedirect(String location, boolean clearBuffer) {
    sendRedirect(location, SC_FOUND, clearBuffer);
  }

  /** Overrides a method of Servlet 6.1. */
  public void sendRedirect(String location, int status, boolean clearBuffer) {
    end(
        status,
        new Ending(clearBuffer ? Ending.Kind.REDIRECT : Ending.Kind.REDIRECT_WITH_BODY, location));
  }

  private void end(int status, Ending ending) {
    if (isIncluded()) {
      return;
    }
    requireUncommitted();
    if (ending.kind() != Ending.Kind.REDIRECT_WITH_BODY) {
      super.resetBuffer();
      recording.resetBuffer();
    }
    var container = (HttpServletResponse) super.getResponse();
    container.setStatus(status);
    if (ending.isRedirect()) {
      container.setHeader("Location", ending.text());
    }
    recording.endWith(ending);
  }
}
