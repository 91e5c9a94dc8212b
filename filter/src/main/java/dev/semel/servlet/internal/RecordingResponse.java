package dev.semel.servlet.internal;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The response that the handler writes to. Status and headers go straight to the container, which
 * keeps its own rules for them, and are noted on the way. The body goes to the {@link Recording}.
 */
final class RecordingResponse extends HttpServletResponseWrapper {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private final HeaderLog headers = new HeaderLog();
  private final Recording recording;
  private final BufferedRequest request;
  private @Nullable RecordingStream stream;
  private @Nullable PrintWriter writer;
  private @Nullable Locale locale;
  private @Nullable Supplier<Map<String, String>> trailers;
  private boolean mayHaveForwarded;
  private boolean typeWasReset;

  RecordingResponse(HttpServletResponse response, Recording recording, BufferedRequest request) {
    super(response);
    this.recording = recording;
    this.request = request;
  }

  /** The response as it stands, for the record. */
  StoredResponse snapshot() {
    List<StoredResponse.Header> trailerFields = new ArrayList<>();
    Map<String, String> fields = trailers == null ? null : trailers.get();
    if (fields != null) {
      fields.forEach(
          (name, value) -> trailerFields.add(new StoredResponse.Header(name, value, false)));
    }
    return new StoredResponse(
        getStatus(),
        contentType(),
        locale == null ? null : locale.toLanguageTag(),
        headers.calls(),
        recording.bytes(),
        recording.hasDeclaredLength(),
        trailerFields,
        recording.ending());
  }

  /**
   * Undertow's {@code getContentType} outlives a reset, and Tomcat has no header until it commits.
   */
  private @Nullable String contentType() {
    String header = getHeader("Content-Type");
    return header != null || typeWasReset ? header : getContentType();
  }

  /** At a forward Jetty clears its own response, so that the target chooses its output anew. */
  void beforeGetAttribute(@Nullable String name) {
    if (name != null && Containers.isJettyStartingForward(name)) {
      resetBuffer();
      stream = null;
      writer = null;
    }
  }

  /** Undertow renders the error page of an async request through this wrapper. */
  private boolean isErrorPage() {
    return recording.isLetGo() && request.getDispatcherType() == DispatcherType.ERROR;
  }

  /** Whether the handler has done anything to it. */
  boolean isTouched() {
    return recording.isCommitted()
        || !recording.isEmpty()
        || getStatus() != SC_OK
        || !headers.calls().isEmpty();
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
      if (recording.isCommitted() && !recording.isLetGo()) {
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
    headers.clear();
    typeWasReset = true;
    stream = null;
    writer = null;
    locale = null;
  }

  @Override
  public @Nullable ServletResponse getResponse() {
    return mayHaveForwarded && Containers.isTomcatEndingForward() ? null : super.getResponse();
  }

  @Override
  public void sendError(int status) {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, @Nullable String message) {
    end(status, new Ending(Ending.Kind.ERROR, message));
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

  @Override
  public void setStatus(int status) {
    ifOpen(() -> super.setStatus(status));
  }

  @Override
  public void setContentType(@Nullable String type) {
    ifOpen(
        () -> {
          super.setContentType(type);
          typeWasReset &= type == null;
        });
  }

  @Override
  public void setCharacterEncoding(@Nullable String charset) {
    ifOpen(() -> super.setCharacterEncoding(charset));
  }

  /** Overrides a method of Servlet 6.1. */
  public void setCharacterEncoding(@Nullable Charset charset) {
    setCharacterEncoding(charset == null ? null : charset.name());
  }

  @Override
  public void setLocale(@Nullable Locale chosen) {
    ifOpen(
        () -> {
          super.setLocale(chosen);
          locale = chosen;
        });
  }

  @Override
  public void addCookie(Cookie cookie) {
    ifOpen(() -> super.addCookie(cookie));
  }

  @Override
  public void setTrailerFields(Supplier<Map<String, String>> supplier) {
    requireUncommitted();
    super.setTrailerFields(supplier);
    trailers = supplier;
  }

  @Override
  public void setContentLength(int length) {
    ifOpen(() -> recording.declareLength(length, () -> super.setContentLength(length)));
  }

  @Override
  public void setContentLengthLong(long length) {
    ifOpen(() -> recording.declareLength(length, () -> super.setContentLengthLong(length)));
  }

  @Override
  public void setHeader(String name, @Nullable String value) {
    header(name, value, true, () -> super.setHeader(name, value));
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    header(name, value, false, () -> super.addHeader(name, value));
  }

  @Override
  public void setIntHeader(String name, int value) {
    header(name, Integer.toString(value), true, () -> super.setIntHeader(name, value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    header(name, Integer.toString(value), false, () -> super.addIntHeader(name, value));
  }

  @Override
  public void setDateHeader(String name, long date) {
    header(
        name,
        HTTP_DATE.format(Instant.ofEpochMilli(date)),
        true,
        () -> super.setDateHeader(name, date));
  }

  @Override
  public void addDateHeader(String name, long date) {
    header(
        name,
        HTTP_DATE.format(Instant.ofEpochMilli(date)),
        false,
        () -> super.addDateHeader(name, date));
  }

  private void header(
      @Nullable String name, @Nullable String value, boolean replaces, Runnable call) {
    if ("Content-Length".equalsIgnoreCase(name) && (value != null || replaces)) {
      long length =
          value != null && value.strip().matches("\\d{1,18}") ? Long.parseLong(value.strip()) : -1;
      ifOpen(() -> recording.declareLength(length, call));
      return;
    }
    ifOpen(
        () -> {
          call.run();
          if (name != null) {
            headers.note(name, value, replaces);
            typeWasReset &= value == null || !name.equalsIgnoreCase("Content-Type");
          }
        });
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
    super.setStatus(status);
    if (ending.isRedirect()) {
      super.setHeader("Location", ending.text());
    }
    recording.endWith(ending);
  }

  /** A container ignores these calls once the response is committed, and during an include. */
  private void ifOpen(Runnable call) {
    if (!isCommitted() && !isIncluded()) {
      call.run();
    }
  }

  private boolean isIncluded() {
    return request.getDispatcherType() == DispatcherType.INCLUDE;
  }

  private void requireUncommitted() {
    refuseIf(isCommitted(), "The response has been committed");
  }

  private static void refuseIf(boolean wrong, String reason) {
    if (wrong) {
      throw new IllegalStateException(reason);
    }
  }
}
