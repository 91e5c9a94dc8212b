package dev.semel.servlet.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.Digest;
import dev.semel.internal.content.FieldRules;
import dev.semel.internal.content.Form;
import dev.semel.internal.content.KeyValues;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Fingerprint;
import dev.semel.servlet.CallerResolver;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says which record a request belongs to and what it is compared by. Stored records depend on both.
 */
final class Calls {
  private static final byte[] NO_QUERY = query(new byte[0], FieldRules.NONE);

  private final String namespace;
  private final Callers callers;

  Calls(String namespace, @Nullable CallerResolver resolver) {
    this.namespace = namespace;
    callers = new Callers(resolver);
  }

  /** The key in the header. Null if there is none, or the route takes its key from fields. */
  static @Nullable Key headerKey(HttpServletRequest request, Route route) throws BadRequest {
    String key =
        route.keyFields.isEmpty()
            ? KeyHeader.read(RequestHeaders.values(request, route.header))
            : null;
    return key == null ? null : Key.ofHeader(route.keySpace, key);
  }

  /** The key in the body's fields, or else the hash. Null if the request passes unguarded. */
  static @Nullable Key bodyKey(HttpServletRequest request, Route route, Content content)
      throws BadRequest {
    if (content.keys().fault() != null) {
      throw BadRequest.keyFieldInvalid(content.keys().fault());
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
    Callers.Found found = callers.of(request, route);
    Identity caller = found.identity();
    String session = caller.isAnonymous() ? request.getRequestedSessionId() : null;
    // Strangers can hash alike, so a hashed response goes only to a caller who is known.
    boolean mayBeStranger =
        hashed && session == null && (caller.isAnonymous() || caller.isGlobal());
    Holder holder =
        hashed
            ? holderOfHash(request, route, caller, session)
            : new Holder(caller, fingerprint(request, route, content, session), null);
    return new Call(
        holder.identity().recordOf(namespace, key),
        key.text(),
        holder
            .fingerprint()
            .implying(hashed || route.comparesRequest ? content.spelling() : new byte[0]),
        route.name(),
        route.policy(hashed, Problems.isNavigation(request)),
        hashed,
        route.replays && !mayBeStranger,
        holder.fallback() == null ? null : holder.fallback().recordOf(namespace, key),
        found.printed() ? aliasOf(request, route, caller).recordOf(namespace, key) : null);
  }

  /** Whose record it is, and whose it is instead if the fingerprint there is another person's. */
  private record Holder(Identity identity, Fingerprint fingerprint, @Nullable Identity fallback) {}

  /**
   * Two people may well send the same request, so a hashed key belongs to one person. Those who
   * differ only in their connection try a shared record first, the only one that older nodes know.
   */
  private static Holder holderOfHash(
      HttpServletRequest request, Route route, Identity caller, @Nullable String session) {
    if (!caller.isAnonymous() && !caller.isKnownByHeaders()) {
      return new Holder(caller, Fingerprint.ANY, null);
    }
    List<String> personal = new ArrayList<>(Marks.headers(request, route));
    if (session != null && personal.isEmpty()) {
      return new Holder(caller.narrowedTo("session", session), Fingerprint.ANY, null);
    }
    personal.addAll(Marks.cookies(request));
    List<String> connection =
        request.getRequestedSessionId() == null ? Marks.connection(request) : List.of();
    if (!personal.isEmpty()) {
      return new Holder(caller.marked(personal).marked(connection), Fingerprint.ANY, null);
    }
    return new Holder(
        caller.isAnonymous() ? caller.narrowedTo("address", request.getRemoteAddr()) : caller,
        Fingerprint.of(new Digest().add(connection)),
        caller.marked(connection));
  }

  private static Identity aliasOf(HttpServletRequest request, Route route, Identity caller) {
    return caller.narrowedTo("alias", "").marked(Marks.credentials(request, route));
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
        .add(RequestHeaders.joined(request, "If-Match"))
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
}
