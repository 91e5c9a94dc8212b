package dev.semel.servlet.internal.response;

import dev.semel.internal.http.HeaderLog;
import dev.semel.internal.http.StoredResponse;
import dev.semel.servlet.internal.request.BufferedRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The head of the handler's response. Status and headers go straight to the container, which keeps
 * its own rules for them, and are noted on the way.
 */
abstract class HeaderRecordingResponse extends HttpServletResponseWrapper {
  private static final Pattern LENGTH = Pattern.compile("\\d{1,18}");

  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  final Recording recording;
  final BufferedRequest request;
  private final HeaderLog headers = new HeaderLog();
  private @Nullable Locale locale;
  private @Nullable Supplier<Map<String, String>> trailers;
  private boolean typeWasReset;

  HeaderRecordingResponse(
      HttpServletResponse response, Recording recording, BufferedRequest request) {
    super(response);
    this.recording = recording;
    this.request = request;
  }

  /** The response as it stands, for the record. */
  public StoredResponse snapshot() {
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

  /** Whether the handler has done anything to it. */
  public boolean isTouched() {
    return recording.isCommitted()
        || !recording.isEmpty()
        || getStatus() != SC_OK
        || !headers.calls().isEmpty();
  }

  /** Follows a {@code reset}. */
  final void forgetHead() {
    headers.clear();
    typeWasReset = true;
    locale = null;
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
          value != null && LENGTH.matcher(value.strip()).matches()
              ? Long.parseLong(value.strip())
              : -1;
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

  /** A container ignores these calls once the response is committed, and during an include. */
  private void ifOpen(Runnable call) {
    if (!isCommitted() && !isIncluded()) {
      call.run();
    }
  }

  final boolean isIncluded() {
    return request.getDispatcherType() == DispatcherType.INCLUDE;
  }

  final void requireUncommitted() {
    refuseIf(isCommitted(), "The response has been committed");
  }

  static void refuseIf(boolean wrong, String reason) {
    if (wrong) {
      throw new IllegalStateException(reason);
    }
  }
}
