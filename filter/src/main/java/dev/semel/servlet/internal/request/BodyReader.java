package dev.semel.servlet.internal.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.body.Body;
import dev.semel.internal.http.body.BodyDigester;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a request's body so that the handler can still have it, and digests it. */
public final class BodyReader {

  private final BodyDigester digester = new BodyDigester("IdempotencyFilter");

  public KeptBody read(HttpServletRequest request, Route route, Supplier<UploadUse> uploadUse)
      throws IOException, BadRequest {
    HeaderValue type = typeOf(request);
    if (type.isMultipart()) {
      return Uploads.read(request, route, type, uploadUse.get());
    }
    InnerRequest inner = InnerRequest.insert(request, type, route.maxRequest);
    Body body = null;
    KeptBody content = null;
    try {
      body = inner == null ? take(request, route.maxRequest) : inner.takeThrough(request);
      BodySummary summary =
          body != null
              ? digester.digest(body, type, route)
              : type.isForm()
                  ? fromParameters(request, route, type)
                  : digester.unreadable(type, route);
      content = new KeptBody(summary, body, null, inner);
      return content;
    } finally {
      if (content == null && body != null) {
        body.close();
      }
      if (content == null && inner != null) {
        inner.close();
      }
    }
  }

  /** From the header, as Jetty's {@code getContentType} throws for an illegal charset. */
  private static HeaderValue typeOf(HttpServletRequest request) {
    return HeaderValue.parse(request.getHeader("Content-Type"));
  }

  /** The body, or null if something in front of this filter has consumed it. */
  static @Nullable Body take(HttpServletRequest request, long limit)
      throws IOException, BadRequest {
    long declared = request.getContentLengthLong();
    if (declared > limit) {
      throw BadRequest.tooLarge(limit);
    }
    ServletInputStream in;
    try {
      in = request.getInputStream();
    } catch (IllegalStateException readerWasTaken) {
      return null;
    }
    boolean chunksWereRead = request.getHeader("Transfer-Encoding") != null && in.isFinished();
    Body body = Body.read(in, declared, limit);
    if (body.size() > 0 || declared == 0) {
      return body;
    }
    // Of unknown length, a form that looks empty may have gone into the parameters.
    return declared > 0 || chunksWereRead || typeOf(request).isForm() ? null : body;
  }

  /** An outer filter has had the form parsed. Its fields are the parameters, less the query's. */
  private BodySummary fromParameters(HttpServletRequest request, Route route, HeaderValue type) {
    Form query = Form.parse(requireNonNullElse(request.getQueryString(), "").getBytes(UTF_8));
    Map<String, Integer> inQuery = new HashMap<>();
    if (query != null) {
      query
          .fields()
          .forEach(field -> inQuery.merge(new String(field.name(), UTF_8), 1, Integer::sum));
    }
    List<Form.Field> fields = new ArrayList<>();
    request
        .getParameterMap()
        .forEach(
            (name, values) ->
                Stream.of(values)
                    .skip(inQuery.getOrDefault(name, 0))
                    .forEach(
                        value ->
                            fields.add(
                                new Form.Field(
                                    name.getBytes(UTF_8),
                                    requireNonNullElse(value, "").getBytes(UTF_8)))));
    if (fields.isEmpty() && request.getContentLengthLong() > 0) {
      return digester.unreadable(type, route);
    }
    return digester.digest(fields, type, route);
  }
}
