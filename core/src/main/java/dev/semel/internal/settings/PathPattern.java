package dev.semel.internal.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringTokenizer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A pattern for paths. {@code *} and <code>{name}</code> stand for text within one segment, and
 * {@code **} for any number of segments. Doubled and trailing slashes do not count.
 */
public record PathPattern(String text, List<String> segments) {
  /** From the left: plain text, then partial wildcards, then {@code *}, then {@code **}. */
  public static final Comparator<PathPattern> MOST_SPECIFIC_FIRST =
      (a, b) -> Arrays.compare(a.ranks(), b.ranks());

  public static PathPattern parse(String text) {
    List<String> segments = split(text.replaceAll("\\{[\\w-]+}", "*"));
    boolean wrong =
        segments.stream().anyMatch(s -> s.matches(".*([{}?<]|.\\*\\*|\\*\\*.).*|:\\w+"));
    if (wrong || !text.startsWith("/")) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a pattern such as /orders, /orders/{id}/pay or /api/**");
    }
    return new PathPattern(text, segments);
  }

  public static List<String> split(String path) {
    List<String> segments = new ArrayList<>();
    for (var tokens = new StringTokenizer(path, "/"); tokens.hasMoreTokens(); ) {
      segments.add(tokens.nextToken());
    }
    return segments;
  }

  public boolean matches(List<String> path) {
    return glob(
        segments.size(),
        path.size(),
        p -> segments.get(p).equals("**"),
        (p, t) -> matchesSegment(segments.get(p), path.get(t)));
  }

  /** Whether this pattern picks out a part of what the other one matches. */
  public boolean isInside(PathPattern other) {
    boolean reachesDeeper = segments.contains("**") && !other.segments.contains("**");
    return !reachesDeeper && other.matches(segments) && !matches(other.segments);
  }

  private static boolean matchesSegment(String pattern, String text) {
    return glob(
        pattern.length(),
        text.length(),
        p -> pattern.charAt(p) == '*',
        (p, t) -> pattern.charAt(p) == text.charAt(t));
  }

  private interface Fits {
    boolean test(int patternIndex, int textIndex);
  }

  /** Goes back only to the latest wildcard, so that time grows in step with the text. */
  private static boolean glob(int patternSize, int textSize, IntPredicate wild, Fits fits) {
    int p = 0;
    int wildAt = -1;
    int wildEnd = 0;
    for (int t = 0; t < textSize; ) {
      if (p < patternSize && wild.test(p)) {
        wildAt = p++;
        wildEnd = t;
      } else if (p < patternSize && fits.test(p, t)) {
        p++;
        t++;
      } else if (wildAt >= 0) {
        p = wildAt + 1;
        t = ++wildEnd;
      } else {
        return false;
      }
    }
    while (p < patternSize && wild.test(p)) {
      p++;
    }
    return p == patternSize;
  }

  /** The end of a pattern ranks between {@code *} and {@code **}. */
  private int[] ranks() {
    IntStream ranks =
        segments.stream()
            .mapToInt(
                s ->
                    switch (s) {
                      case "**" -> 4;
                      case "*" -> 2;
                      default -> s.contains("*") ? 1 : 0;
                    });
    return IntStream.concat(ranks, IntStream.of(3)).toArray();
  }
}
