package dev.semel.servlet.internal.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.body.Body;
import dev.semel.servlet.internal.container.Containers;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds the fields of a form that the filter has read to the parameters, as the container would
 * have.
 */
abstract class FormRequest extends HttpServletRequestWrapper {
  private @Nullable String encoding;
  private @Nullable Map<String, List<String>> form;

  FormRequest(HttpServletRequest request) {
    super(request);
  }

  /** The form whose fields are missing from the parameters underneath, if there is one. */
  abstract @Nullable Body formBody();

  /**
   * Whoever takes the body of a PUT or PATCH form is parsing it, and would add each field again.
   */
  boolean isParsedByItsReader(boolean bodyTaken) {
    return bodyTaken && !getMethod().equals("POST");
  }

  /** Makes the next reader the first, who may still choose the charset. */
  void forgetForm() {
    form = null;
  }

  @Override
  public @Nullable String getCharacterEncoding() {
    return encoding != null ? encoding : super.getCharacterEncoding();
  }

  /** Kept here too, as a container ignores this call once its own stream has been read. */
  @Override
  public void setCharacterEncoding(@Nullable String name) throws UnsupportedEncodingException {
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

  BufferedReader readerOf(Body body) throws UnsupportedEncodingException {
    return new BufferedReader(
        new InputStreamReader(
            body.open(), requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name())));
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

  Map<String, List<String>> form() {
    if (form == null) {
      Body body = formBody();
      form = body == null ? Map.of() : parse(body);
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
}
