package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.Form;
import dev.semel.internal.content.KeyValues;
import org.jspecify.annotations.Nullable;

/** What two requests must have in common to be the same. Stored fingerprints depend on it. */
final class RequestDigest {
  private static final byte[] NO_QUERY = query(new byte[0], FieldRules.NONE);

  private RequestDigest() {}

  static Digest of(RequestView request, Route route, BodySummary body) {
    return new Digest()
        .add(request.method())
        .add(request.uri())
        .add(query(request.query(), route))
        .add(request.header("If-Match"))
        .add(body.type().value())
        .add(body.digest());
  }

  static byte[] query(@Nullable String query, Route route) {
    return query == null ? NO_QUERY : query(query.getBytes(UTF_8), route.fields);
  }

  private static byte[] query(byte[] text, FieldRules fields) {
    Form form = Form.parse(text);
    byte[] digest = form == null ? null : form.digest(UTF_8, fields, new KeyValues());
    return digest != null ? BodySummary.byValue(digest) : new Digest().add(text).finish();
  }
}
