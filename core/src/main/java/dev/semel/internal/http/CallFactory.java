package dev.semel.internal.http;

import dev.semel.internal.Digest;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.Keys;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Policy;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the engine's call of a request. Stored records depend on its fingerprint. */
public final class CallFactory {
  private final Senders senders;

  public CallFactory(String namespace) {
    senders = new Senders(namespace);
  }

  public Call of(RequestView request, Route route, Key key, BodySummary body) {
    boolean hashed = key.source() == Policy.KeySource.HASH;
    Supplier<Digest> digest =
        () ->
            route.comparesRequest && !hashed
                ? RequestDigest.of(request, route, body)
                : new Digest();
    Senders.Found found = senders.of(request, route, key, body, digest);
    // A hashed key is a fingerprint itself.
    Fingerprint fingerprint =
        hashed ? Fingerprint.ANY : Fingerprint.of(digest.get().add(found.session()));
    return new Call(
            found.id(),
            key.text(),
            fingerprint.implying(hashed || route.comparesRequest ? body.spelling() : new byte[0]),
            route.name(),
            route.policy(key, request.isNavigation()),
            found
                .sender()
                .searchable(
                    Keys.searchable(found.id().namespace(), key.text()),
                    Endpoints.of(request, route)))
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
}
