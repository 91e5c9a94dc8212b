package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.Digest;
import dev.semel.internal.engine.Call;
import dev.semel.internal.record.Fingerprint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which record a request belongs to and what it is compared by. Stored records depend on both.
 */
public final class CallFactory {
  private final String namespace;
  private final Callers callers = new Callers();

  public CallFactory(String namespace) {
    this.namespace = namespace;
  }

  public Call of(RequestView request, Route route, Key key, BodySummary body) {
    boolean hashed = key.source() == Key.Source.HASH;
    Callers.Found found = callers.of(request, route);
    Identity caller = found.identity();
    String session = caller.isAnonymous() ? request.sessionId() : null;
    // Strangers can hash alike, so a hashed response goes only to a caller who is known.
    boolean mayBeStranger =
        hashed && session == null && (caller.isAnonymous() || caller.isGlobal());
    Holder holder =
        hashed
            ? holderOfHash(request, route, found, session)
            : new Holder(caller, fingerprint(request, route, body, session), null);
    return new Call(
            holder.identity().recordOf(namespace, key),
            key.text(),
            holder
                .fingerprint()
                .implying(hashed || route.comparesRequest ? body.spelling() : new byte[0]),
            route.name(),
            route.policy(hashed, request.isNavigation()),
            hashed,
            route.replays && !mayBeStranger,
            holder.fallback() == null ? null : holder.fallback().recordOf(namespace, key),
            found.printed() ? aliasOf(request, route, caller).recordOf(namespace, key) : null)
        .traced(traceIdOf(request));
  }

  /**
   * The second field of a W3C {@code traceparent}, for an application that does no tracing itself.
   */
  private static @Nullable String traceIdOf(RequestView request) {
    List<String> lines = request.headerLines("traceparent");
    String[] fields = lines.isEmpty() ? new String[0] : lines.get(0).strip().split("-", 3);
    return fields.length == 3 ? fields[1] : null;
  }

  /** The name to try first, and this caller's own name in case another person has that record. */
  private record Holder(Identity identity, Fingerprint fingerprint, @Nullable Identity fallback) {}

  /** Two people may well send the same request, so a hashed key belongs to one person. */
  private static Holder holderOfHash(
      RequestView request, Route route, Callers.Found found, @Nullable String session) {
    Identity caller = found.identity();
    if (!caller.isAnonymous() && !caller.isKnownByHeaders()) {
      List<String> actsFor =
          found.isPrincipal() ? SenderMarks.personHeaders(request, route) : List.of();
      return actsFor.isEmpty()
          ? new Holder(caller, Fingerprint.ANY, null)
          : sharing(caller, caller, actsFor);
    }
    List<String> personal = new ArrayList<>(SenderMarks.identifyingHeaders(request, route));
    if (session != null && personal.isEmpty()) {
      return new Holder(caller.narrowedTo("session", session), Fingerprint.ANY, null);
    }
    personal.addAll(SenderMarks.cookies(request));
    List<String> connection =
        request.sessionId() == null ? SenderMarks.connection(request) : List.of();
    if (!personal.isEmpty()) {
      return new Holder(caller.marked(personal).marked(connection), Fingerprint.ANY, null);
    }
    return sharing(
        caller.isAnonymous() ? caller.narrowedTo("address", request.remoteAddress()) : caller,
        caller,
        connection);
  }

  /**
   * The shared record is tried first, as it is the only one that nodes of the first release know.
   */
  private static Holder sharing(Identity shared, Identity caller, List<String> marks) {
    return new Holder(shared, Fingerprint.of(new Digest().add(marks)), caller.marked(marks));
  }

  private static Identity aliasOf(RequestView request, Route route, Identity caller) {
    return caller.narrowedTo("alias", "").marked(SenderMarks.credentials(request, route));
  }

  /**
   * An anonymous caller's session counts here and not in the record's name. A changed session then
   * gets 422, which is neither a second run nor a stranger's response.
   */
  private static Fingerprint fingerprint(
      RequestView request, Route route, BodySummary body, @Nullable String session) {
    Digest digest = route.comparesRequest ? RequestDigest.of(request, route, body) : new Digest();
    return Fingerprint.of(digest.add(requireNonNullElse(session, "")));
  }
}
