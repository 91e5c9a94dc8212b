package dev.semel.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.Form;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Fingerprint;
import dev.semel.servlet.Caller;
import dev.semel.servlet.CallerResolver;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says whose key a request carries and what it is compared by. Stored records depend on both. */
final class Calls {
  private static final byte[] NO_QUERY = query(new byte[0], FieldRules.NONE);

  private final String namespace;
  private final @Nullable CallerResolver resolver;

  Calls(String namespace, @Nullable CallerResolver resolver) {
    this.namespace = namespace;
    this.resolver = resolver;
  }

  /** The key in the header. Null if there is none, or the route takes its key from fields. */
  static @Nullable Key headerKey(HttpServletRequest request, Route route) throws BadRequest {
    String key = route.keyFields.isEmpty() ? KeyHeader.read(headers(request, route.header)) : null;
    return key == null ? null : Key.ofHeader(key);
  }

  /** The key in the body's fields, or else the hash. Null if the request passes unguarded. */
  static @Nullable Key bodyKey(HttpServletRequest request, Route route, Content content)
      throws BadRequest {
    if (content.keys().fault() != null) {
      throw BadRequest.keyInvalid(content.keys().fault());
    }
    List<String> values =
        route.keyFields.stream().map(content.keys()::get).filter(Objects::nonNull).toList();
    if (!values.isEmpty() && values.size() == route.keyFields.size()) {
      return Key.ofFields(
          request.getMethod(),
          request.getServletContext().getContextPath() + Routes.path(request),
          values);
    }
    return hashesWithoutKey(request, route)
        ? Key.ofHash(Fingerprint.of(digest(request, route, content)))
        : null;
  }

  /** Applies {@code missing-key}: true to hash, false to pass. */
  static boolean hashesWithoutKey(HttpServletRequest request, Route route) throws BadRequest {
    if (route.rejectsMissingKey) {
      throw BadRequest.keyMissing(
          route.keyFields.isEmpty()
              ? "the header " + route.header
              : "well-formed JSON or a form with " + String.join(" and ", route.keyFields));
    }
    return route.hashes(request.getMethod(), Routes.path(request));
  }

  Call of(HttpServletRequest request, Route route, Key key, Content content) {
    boolean hashed = key.source() == Key.Source.HASH;
    Identity caller = Identity.of(caller(request, route));
    String session = caller.isAnonymous() ? request.getRequestedSessionId() : null;
    // Strangers can hash alike, so a hashed response goes only to a caller who is known.
    boolean mayBeStranger =
        hashed && session == null && (caller.isAnonymous() || caller.isGlobal());
    if (hashed && caller.isAnonymous()) {
      caller =
          session != null
              ? caller.narrowedTo("session", session)
              : caller.narrowedTo("address", request.getRemoteAddr());
    }
    return new Call(
        caller.recordOf(namespace, key),
        key.text(),
        (hashed ? Fingerprint.ANY : fingerprint(request, route, content, session))
            .implying(hashed || route.comparesRequest ? content.spelling() : new byte[0]),
        route.name(),
        route.policy(hashed, Problems.isNavigation(request)),
        hashed,
        route.replays && !mayBeStranger);
  }

  /**
   * An anonymous caller's session counts here and not in the record's name. A changed session then
   * gets 422, which is neither a second run nor a stranger's response.
   */
  private static Fingerprint fingerprint(
      HttpServletRequest request, Route route, Content content, @Nullable String session) {
    Digest digest = route.comparesRequest ? digest(request, route, content) : new Digest();
    return Fingerprint.of(digest.add(requireNonNullElse(session, "")));
  }

  private static Digest digest(HttpServletRequest request, Route route, Content content) {
    return new Digest()
        .add(request.getMethod())
        .add(request.getRequestURI())
        .add(query(request.getQueryString(), route))
        .add(String.join(",", headers(request, "If-Match")))
        .add(content.type().value())
        .add(content.digest());
  }

  private static byte[] query(@Nullable String query, Route route) {
    return query == null ? NO_QUERY : query(query.getBytes(UTF_8), route.fields);
  }

  private static byte[] query(byte[] text, FieldRules fields) {
    Form form = Form.parse(text);
    byte[] digest = form == null ? null : form.digest(UTF_8, fields, new KeyValues());
    return digest != null ? Content.byValue(digest) : new Digest().add(text).finish();
  }

  private Caller caller(HttpServletRequest request, Route route) {
    Caller caller =
        route.global
            ? Caller.global()
            : resolver != null ? resolver.resolve(request) : identify(request, route);
    for (String name : route.tenantHeaders) {
      String value = String.join(",", headers(request, name));
      caller =
          caller.inTenant(name.equalsIgnoreCase("Host") ? value.toLowerCase(Locale.ROOT) : value);
    }
    return caller;
  }

  private static Caller identify(HttpServletRequest request, Route route) {
    Principal principal = request.getUserPrincipal();
    String name = principal == null ? null : principal.getName();
    if (name != null && !name.isBlank()) {
      return Caller.named(name);
    }
    Map<String, String> credentials = new HashMap<>();
    for (String header : route.scopeHeaders) {
      String value = String.join(",", headers(request, header));
      if (!value.isBlank()) {
        credentials.put(header, value);
      }
    }
    return credentials.isEmpty() ? Caller.anonymous() : Caller.withHeaders(credentials);
  }

  /** Asks for one value first, since wrappers that add a header often override only that. */
  private static List<String> headers(HttpServletRequest request, String name) {
    String first = request.getHeader(name);
    if (first == null) {
      return List.of();
    }
    List<String> all = Collections.list(request.getHeaders(name));
    return all.contains(first) ? all : List.of(first);
  }
}
