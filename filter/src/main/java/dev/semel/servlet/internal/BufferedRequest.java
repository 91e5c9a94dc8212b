package dev.semel.servlet.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the handler the body that the filter has read, in whichever way it asks. */
class BufferedRequest extends HttpServletRequestWrapper {
  private final Content content;
  private @Nullable BodyStream stream;
  private @Nullable BufferedReader reader;
  private @Nullable String encoding;
  private @Nullable Map<String, List<String>> form;
  private volatile boolean partsRefused;

  BufferedRequest(HttpServletRequest request, Content content) {
    super(request);
    this.content = content;
  }

  /** Whether the handler asked for an upload that the container had given up on. */
  boolean wasRefusedItsUpload() {
    return partsRefused && content.broken();
  }

  /** Where non-blocking callbacks run. */
  Callbacks callbacks() {
    throw new IllegalStateException("Non-blocking reads need an async request");
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (content.body() == null) {
      return super.getInputStream();
    }
    if (reader != null) {
      throw new IllegalStateException("getReader() has already been called for this request");
    }
    if (stream == null) {
      stream = new BodyStream(content.body(), this::callbacks);
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (content.body() == null) {
      return super.getReader();
    }
    if (stream != null) {
      throw new IllegalStateException("getInputStream() has already been called for this request");
    }
    if (reader == null) {
      reader =
          new BufferedReader(
              new InputStreamReader(
                  content.body().open(),
                  requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name())));
    }
    return reader;
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return encoding != null ? encoding : super.getCharacterEncoding();
  }

  /** Kept here too, as a container ignores this call once its own stream has been read. */
  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
    if (reader != null) {
      return;
    }
    if (name != null && HeaderValue.charset(name) == null) {
      throw new UnsupportedEncodingException(name);
    }
    super.setCharacterEncoding(name);
    encoding = name;
  }

  /** Overrides a method of Servlet 6.1. */
  public void setCharacterEncoding(Charset charset) throws UnsupportedEncodingException {
    setCharacterEncoding(charset.name());
  }

  @Override
  public Collection<Part> getParts() throws IOException, ServletException {
    repeatPartsFailure();
    return super.getParts();
  }

  @Override
  public Part getPart(String name) throws IOException, ServletException {
    repeatPartsFailure();
    return super.getPart(name);
  }

  @Override
  public @Nullable String getParameter(String name) {
    List<String> values = form().get(name);
    String fromQuery = super.getParameter(name);
    return fromQuery != null || values == null ? fromQuery : values.get(0);
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    List<String> values = form().get(name);
    String[] fromQuery = super.getParameterValues(name);
    return values == null ? fromQuery : join(fromQuery, values);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return form().isEmpty()
        ? super.getParameterNames()
        : Collections.enumeration(getParameterMap().keySet());
  }

  /** Merged on each call, because a forward or an include adds parameters underneath. */
  @Override
  public Map<String, String[]> getParameterMap() {
    if (form().isEmpty()) {
      return super.getParameterMap();
    }
    Map<String, String[]> all = new LinkedHashMap<>(super.getParameterMap());
    form().forEach((name, values) -> all.put(name, join(all.get(name), values)));
    return Collections.unmodifiableMap(all);
  }

  private static String[] join(String @Nullable [] first, List<String> second) {
    return Stream.concat(first == null ? Stream.empty() : Stream.of(first), second.stream())
        .toArray(String[]::new);
  }

  private Map<String, List<String>> form() {
    partsRefused |= content.broken();
    if (form == null) {
      Body body = content.body();
      // Whoever reads a PUT or PATCH form first is parsing it, and would add each field again.
      boolean parsedElsewhere = (stream != null || reader != null) && !getMethod().equals("POST");
      form = body == null || !content.type().isForm() || parsedElsewhere ? Map.of() : parse(body);
    }
    return form;
  }

  private Map<String, List<String>> parse(Body body) {
    Form parsed;
    try {
      parsed = Form.parse(body.toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (parsed == null) {
      throw new IllegalStateException("The form has more than " + Form.MAX_FIELDS + " fields");
    }
    String name = getCharacterEncoding();
    Charset charset =
        requireNonNullElse(
            name == null ? null : HeaderValue.charset(name),
            Containers.formCharset(getServletContext()));
    Map<String, List<String>> fields = new LinkedHashMap<>();
    for (Form.Field field : parsed.fields()) {
      fields
          .computeIfAbsent(new String(field.name(), charset), unused -> new ArrayList<>())
          .add(new String(field.value(), charset));
    }
    return fields;
  }

  /** A container need not fail in the same way twice, and the application should see the first. */
  private void repeatPartsFailure() throws IOException, ServletException {
    Exception failure = content.partsFailure();
    partsRefused |= failure != null;
    if (failure instanceof IOException io) {
      throw io;
    } else if (failure instanceof ServletException servlet) {
      throw servlet;
    } else if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
  }
}
