package dev.semel.internal.http.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.content.MultipartReader;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Compares JSON and forms by their values, and anything else by its bytes. */
public final class BodyDigester {
  private final DigestBudget budget = new DigestBudget(Runtime.getRuntime().maxMemory() / 4);
  private final RareLog drained = new RareLog(LoggerFactory.getLogger(BodyDigester.class));
  private final String filterName;

  /** The name is what a warning calls Semel's filter. */
  public BodyDigester(String filterName) {
    this.filterName = filterName;
  }

  /** May wait for room in the heap, if the body is large. */
  public BodySummary digest(Body body, HeaderValue type, Route route)
      throws IOException, BadRequest {
    var keys = new KeyValues();
    if (!type.isJson() && !type.isForm()) {
      return BodySummary.ofBytes(type, body.open(), keys);
    }
    Charset charset = type.charset();
    try (DigestBudget.Grant room = budget.reserve(body.size())) {
      if (type.isForm()) {
        Form form = Form.parse(body.toByteArray());
        if (form == null) {
          throw BadRequest.tooManyFields();
        }
        byte[] value = charset == null ? null : form.digest(charset, route.fields, keys);
        return value != null
            ? BodySummary.ofValue(type, value, keys)
            : BodySummary.ofBytes(type, body.open(), keys);
      }
      JsonValue json =
          charset == null ? null : JsonDigest.of(body.toByteArray(), charset, route.fields, keys);
      return json != null
          ? BodySummary.ofJson(type, json, keys)
          : BodySummary.ofBytes(type, body.open(), keys);
    }
  }

  /** For a form that something in front of the filter has parsed. Its fields are in UTF-8. */
  public BodySummary digest(List<Form.Field> fields, HeaderValue type, Route route) {
    var keys = new KeyValues();
    return BodySummary.ofValue(
        type, requireNonNull(new Form(fields, false).digest(UTF_8, route.fields, keys)), keys);
  }

  /**
   * For a raw multipart body, with the result that a servlet container's parts give: a container
   * reads the names in a form as UTF-8.
   */
  public BodySummary digestUpload(Body body, HeaderValue type, Route route) throws IOException {
    var keys = new KeyValues();
    Charset names = type.isMultipartForm() ? UTF_8 : ISO_8859_1;
    byte[] value = MultipartReader.digest(body.open(), type, names, route.fields, keys);
    return value != null
        ? BodySummary.ofValue(type, value, keys)
        : BodySummary.ofBytes(type, body.open(), keys);
  }

  /** For a body that something in front of the filter has consumed. */
  public BodySummary unreadable(HeaderValue type, Route route) {
    drained.warn(
        () ->
            "A filter in front has consumed a request body on "
                + route.name()
                + ", so a retry gets 422 and a hashed repeat runs. Put "
                + filterName
                + " before"
                + " that filter.");
    return BodySummary.ofUnreadable(type);
  }
}
