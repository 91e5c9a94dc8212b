package dev.semel.internal.http;

import java.security.Principal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the rules read from a request. Each kind of server gives its own. */
public interface RequestView {
  String method();

  /** The path as the client sent it, with the context path. */
  String uri();

  String contextPath();

  /** The path within the application, decoded and normalised as the server routes it. */
  String path();

  @Nullable String query();

  Collection<String> headerNames();

  /** One value for each line of the header. */
  List<String> headerLines(String name);

  @Nullable Principal principal();

  /** Who the application's own rule says the caller is. Null if it has no such rule. */
  @Nullable Identity resolvedCaller();

  /** The session that the client asks for, whether or not it exists. */
  @Nullable String sessionId();

  String remoteAddress();

  /** The host that the client has asked for, without its port. */
  String host();

  /** All lines of a header, between commas. Empty if there are none. */
  default String header(String name) {
    List<String> lines = headerLines(name);
    return switch (lines.size()) {
      case 0 -> "";
      case 1 -> lines.get(0);
      default -> String.join(",", lines);
    };
  }

  /** A browser shows the answer to a navigation, so a refusal should be a page. */
  default boolean isNavigation() {
    return header("Sec-Fetch-Mode").equalsIgnoreCase("navigate");
  }
}
