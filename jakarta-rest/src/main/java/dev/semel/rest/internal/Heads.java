package dev.semel.rest.internal;

import dev.semel.internal.http.Ending;
import dev.semel.internal.http.HeaderLog;
import dev.semel.internal.http.StoredResponse;
import jakarta.ws.rs.core.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves headers between a response and its record.
 *
 * <p>Response filters also run for a replay, and what they set then, such as a request id, is
 * fresher than the record. So only the resource method's own headers, and those that describe the
 * body, are stored as replacing. The rest are used where no filter has set them again.
 */
public final class Heads {
  private Heads() {}

  /** A copy in which a name's letter case does not matter. */
  public static Map<String, List<String>> copyOf(Map<String, List<String>> headers) {
    Map<String, List<String>> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.forEach((name, values) -> copy.put(name, new ArrayList<>(values)));
    return copy;
  }

  /** A stored response, with the headers that filters have given this request's own. */
  public static Response responseOf(StoredResponse stored, Map<String, List<String>> fresh) {
    Response.ResponseBuilder response = Response.status(stored.status());
    merge(stored, fresh)
        .forEach((name, values) -> values.forEach(value -> response.header(name, value)));
    return (stored.body().length == 0 ? response : response.entity(stored.body())).build();
  }

  /** The headers of {@link #responseOf}. It also reads what only a servlet stores. */
  public static Map<String, List<String>> merge(
      StoredResponse stored, Map<String, List<String>> fresh) {
    Map<String, List<String>> head = copyOf(fresh);
    head.keySet().removeIf(name -> !StoredResponse.outlivesReplacement(name));
    Set<String> setAgain = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    setAgain.addAll(head.keySet());
    if (stored.locale() != null) {
      head.put("Content-Language", new ArrayList<>(List.of(stored.locale())));
    }
    for (StoredResponse.Header header :
        Stream.concat(stored.headers().stream(), stored.trailers().stream()).toList()) {
      if (header.replaces()) {
        head.remove(header.name());
        setAgain.remove(header.name());
      }
      if (header.value() != null && !setAgain.contains(header.name())) {
        head.computeIfAbsent(header.name(), name -> new ArrayList<>()).add(header.value());
      }
    }
    if (stored.contentType() != null) {
      head.put("Content-Type", List.of(stored.contentType()));
    }
    if (stored.ending().isRedirect() && stored.ending().text() != null) {
      head.put("Location", List.of(stored.ending().text()));
    }
    return head;
  }

  static @Nullable String contentType(Map<String, List<String>> head) {
    return head.getOrDefault("Content-Type", List.of()).stream().findFirst().orElse(null);
  }

  static StoredResponse toStore(
      int status, Map<String, List<String>> head, Set<String> own, byte[] body) {
    var log = new HeaderLog();
    head.forEach(
        (name, values) -> {
          boolean replaces = own.contains(name) || !StoredResponse.outlivesReplacement(name);
          // A filter's CORS headers hold for the first request's origin alone.
          if (replaces || !name.toLowerCase(Locale.ROOT).startsWith("access-control-")) {
            for (int i = 0; i < values.size(); i++) {
              log.note(name, values.get(i), replaces && i == 0);
            }
          }
        });
    return new StoredResponse(
        status, contentType(head), null, log.calls(), body, false, List.of(), Ending.PLAIN);
  }
}
