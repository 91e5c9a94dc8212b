package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.Digest;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Signs;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Sender;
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
    boolean hashed = key.source() == Policy.KeySource.HASH;
    Callers.Found found = callers.of(request, route);
    Identity caller = found.identity();
    String session = caller.isAnonymous() ? request.sessionId() : null;
    // Strangers can hash alike, so a hashed response goes only to a caller who is known.
    boolean mayBeStranger =
        hashed && session == null && (caller.isAnonymous() || caller.isGlobal());
    Identity holder = hashed ? holderOfHash(request, route, found, session) : caller;
    Fingerprint fingerprint = hashed ? Fingerprint.ANY : fingerprint(request, route, body, session);
    return new Call(
            holder.recordOf(namespace, key),
            key.text(),
            fingerprint.implying(hashed || route.comparesRequest ? body.spelling() : new byte[0]),
            route.name(),
            route.policy(key, request.isNavigation()),
            new Sender(
                Signs.NONE,
                body.digest(),
                route.replays && !mayBeStranger,
                found.printed() ? aliasOf(request, route, caller).recordOf(namespace, key) : null))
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

  /** Two people may well send the same request, so a hashed key belongs to one person. */
  private static Identity holderOfHash(
      RequestView request, Route route, Callers.Found found, @Nullable String session) {
    Identity caller = found.identity();
    if (!caller.isAnonymous() && !caller.isKnownByHeaders()) {
      List<String> actsFor =
          found.isPrincipal() ? SenderMarks.personHeaders(request, route) : List.of();
      return actsFor.isEmpty() ? caller : caller.marked(actsFor);
    }
    List<String> personal = new ArrayList<>(SenderMarks.identifyingHeaders(request, route));
    if (session != null && personal.isEmpty()) {
      return caller.narrowedTo("session", session);
    }
    personal.addAll(SenderMarks.cookies(request));
    return caller
        .marked(personal)
        .marked(request.sessionId() == null ? SenderMarks.connection(request) : List.of());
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
