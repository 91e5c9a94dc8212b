package dev.semel.internal.http;

import dev.semel.internal.record.Fingerprint;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds a request's key: in its header, in its fields, or as its hash. */
public final class RequestKeys {
  private RequestKeys() {}

  /**
   * Whether a request with no key in its header passes unguarded, so that its body need not be
   * read. Throws if the route requires a key.
   */
  public static boolean passesWithoutHeader(RequestView request, Route route) throws BadRequest {
    return route.keyFields.isEmpty() && !hashesWithoutKey(request, route);
  }

  /** The key in the header. Null if there is none, or the route takes its key from fields. */
  public static @Nullable Key headerKey(RequestView request, Route route) throws BadRequest {
    String key =
        route.keyFields.isEmpty() ? KeyHeader.read(request.headerLines(route.header)) : null;
    return key == null ? null : Key.ofHeader(route.keySpace, key);
  }

  /** The key in the body's fields, or else the hash. Null if the request passes unguarded. */
  public static @Nullable Key bodyKey(RequestView request, Route route, BodySummary body)
      throws BadRequest {
    if (body.keys().fault() != null) {
      throw BadRequest.keyFieldInvalid(body.keys().fault());
    }
    List<String> values =
        route.keyFields.stream().map(body.keys()::get).filter(Objects::nonNull).toList();
    if (!values.isEmpty() && values.size() == route.keyFields.size()) {
      return Key.ofFields(request.method(), request.contextPath() + request.path(), values);
    }
    // If a filter in front has inflated the body, the key was found above.
    if (!route.keyFields.isEmpty()
        && !request.header("Content-Encoding").matches("(?i)\\s*(identity|utf-?8)?\\s*")) {
      throw BadRequest.keyFieldEncoded();
    }
    return hashesWithoutKey(request, route)
        ? Key.ofHash(Fingerprint.of(RequestDigest.of(request, route, body)))
        : null;
  }

  /** Applies {@code missing-key}: true to hash, false to pass. For {@code reject} it throws. */
  private static boolean hashesWithoutKey(RequestView request, Route route) throws BadRequest {
    if (route.rejectsMissingKey) {
      throw BadRequest.keyMissing(
          route.keyFields.isEmpty()
              ? "the header " + route.header
              : "well-formed JSON or a form with " + String.join(" and ", route.keyFields));
    }
    // If a client switches a setting on, off and on again, the third PATCH is no repeat of the
    // first.
    // And the replay of a request for an edit lock would hand one editor's token to another.
    return route.hashesMissingKey
        && request.method().equals("POST")
        && !request.path().endsWith("/edit-lock");
  }
}
