package dev.semel.servlet.internal;

import dev.semel.internal.http.StoredResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The header calls that were made behind the filter. The response itself cannot tell these from
 * what outer filters and the container have set.
 */
public final class HeaderLog {
  /** These belong to one connection or one moment, or are kept apart from the other headers. */
  private static final Set<String> NOT_STORED =
      Set.of(
          "set-cookie",
          "set-cookie2",
          "date",
          "connection",
          "keep-alive",
          "proxy-authenticate",
          "proxy-authorization",
          "proxy-connection",
          "te",
          "transfer-encoding",
          "upgrade",
          "content-length",
          "content-type");

  private final List<StoredResponse.Header> calls = new ArrayList<>();
  private final List<String> hopByHop = new ArrayList<>();

  public static boolean isStored(String name) {
    return !NOT_STORED.contains(name.toLowerCase(Locale.ROOT));
  }

  synchronized void note(String name, @Nullable String value, boolean replaces) {
    if (value != null && name.equalsIgnoreCase("Connection")) {
      hopByHop.addAll(List.of(value.toLowerCase(Locale.ROOT).strip().split("\\s*,\\s*", -1)));
    }
    if (!isStored(name)) {
      return;
    }
    // Some containers ignore a null value, so it does not void the calls before it.
    if (replaces && value != null) {
      calls.removeIf(call -> call.name().equalsIgnoreCase(name));
    }
    calls.add(new StoredResponse.Header(name, value, replaces));
  }

  synchronized void clear() {
    calls.clear();
    hopByHop.clear();
  }

  synchronized List<StoredResponse.Header> calls() {
    if (!hopByHop.isEmpty()) {
      calls.removeIf(call -> hopByHop.contains(call.name().toLowerCase(Locale.ROOT)));
    }
    return List.copyOf(calls);
  }
}
