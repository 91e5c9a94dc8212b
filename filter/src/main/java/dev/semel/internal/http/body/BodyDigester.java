package dev.semel.internal.http.body;

import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.content.JsonDigest;
import dev.semel.internal.content.JsonValue;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.http.BadRequest;
import dev.semel.internal.http.BodySummary;
import dev.semel.internal.http.Route;
import java.io.IOException;
import java.nio.charset.Charset;

/** Compares JSON and forms by their values, and anything else by its bytes. */
public final class BodyDigester {
  private final DigestBudget budget = new DigestBudget(Runtime.getRuntime().maxMemory() / 4);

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
}
