package dev.semel.internal.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The header calls that were made behind the filter. The response itself cannot tell these from
 * what outer filters and the container have set.
 */
public final class HeaderLog {
  private final List<StoredResponse.Header> calls = new ArrayList<>();
  private final List<String> hopByHop = new ArrayList<>();

  public synchronized void note(String name, @Nullable String value, boolean replaces) {
    if (value != null && name.equalsIgnoreCase("Connection")) {
      hopByHop.addAll(List.of(value.toLowerCase(Locale.ROOT).strip().split("\\s*,\\s*", -1)));
    }
    if (!StoredResponse.keepsHeader(name)) {
      return;
    }
    // Some containers ignore a null value, so it does not void the calls before it.
    if (replaces && value != null) {
      calls.removeIf(call -> call.name().equalsIgnoreCase(name));
    }
    calls.add(new StoredResponse.Header(name, value, replaces));
  }

  public synchronized void clear() {
    calls.clear();
    hopByHop.clear();
  }

  public synchronized List<StoredResponse.Header> calls() {
    if (!hopByHop.isEmpty()) {
      calls.removeIf(call -> hopByHop.contains(call.name().toLowerCase(Locale.ROOT)));
    }
    return List.copyOf(calls);
  }
}
