package dev.semel.internal.http;

import dev.semel.internal.settings.PathPattern;
import java.util.List;

/**
 * Names a request's endpoint for operators: its method and its path, without the query or anything
 * that may be an id.
 */
final class Endpoints {
  private static final int MOST_SEGMENTS = 8;
  private static final int LONGEST_WORD = 30;

  private Endpoints() {}

  static String of(RequestView request, Route route) {
    List<String> path = PathPattern.split(request.path());
    List<String> pattern =
        route.pattern.segments().isEmpty()
            ? PathPattern.split(route.name())
            : route.pattern.segments();
    var endpoint = new StringBuilder(request.method()).append(' ');
    boolean patternTells = true;
    for (int i = 0; i < Math.min(path.size(), MOST_SEGMENTS); i++) {
      patternTells &= i < pattern.size() && !pattern.get(i).equals("**");
      String segment = path.get(i);
      boolean isVariable =
          patternTells && (pattern.get(i).equals("*") || pattern.get(i).startsWith("{"));
      endpoint
          .append('/')
          .append(
              (patternTells && pattern.get(i).equals(segment)) || (!isVariable && isWord(segment))
                  ? segment
                  : "{id}");
    }
    return endpoint
        .append(path.isEmpty() ? "/" : path.size() > MOST_SEGMENTS ? "/**" : "")
        .toString();
  }

  /** Letters, with few capitals, or a version such as {@code v2}. */
  private static boolean isWord(String segment) {
    int capitals = 0;
    for (int i = 0; i < segment.length(); i++) {
      char c = segment.charAt(i);
      boolean ofVersion = c >= '0' && c <= '9' && segment.length() <= 3 && segment.charAt(0) == 'v';
      if (c >= 'A' && c <= 'Z') {
        capitals++;
      } else if (!(c >= 'a' && c <= 'z') && "-_.:".indexOf(c) < 0 && !ofVersion) {
        return false;
      }
    }
    return segment.length() <= LONGEST_WORD && capitals <= 2;
  }
}
