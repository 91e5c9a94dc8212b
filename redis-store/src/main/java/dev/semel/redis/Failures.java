package dev.semel.redis;

import static java.util.Objects.requireNonNullElse;

import dev.semel.store.StoreException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads Lettuce's exceptions. Redis 6.2 wraps a script's error in text, hence the searching. */
final class Failures {
  private static final Pattern MISCONFIGURED =
      Pattern.compile(
          "WRONGPASS|NOAUTH|NOPERM|ACL failure|without any password configured|DB index is out of"
              + " range|cluster support disabled|SELECT is not allowed|No such master|Cannot"
              + " provide redisAddress|RedisURI is not available|SSLHandshakeException");

  private Failures() {}

  /** The kind of an error reply, or of a failure to connect. Neither has applied a command. */
  static StoreException.Kind kind(Throwable failure) {
    String story = story(failure).map(Throwable::toString).collect(Collectors.joining("\n"));
    if (story.contains("OOM command not allowed")) {
      return StoreException.Kind.FULL;
    }
    if (story.contains("WRONGTYPE")) {
      return StoreException.Kind.UNREADABLE;
    }
    return MISCONFIGURED.matcher(story).find()
        ? StoreException.Kind.MISCONFIGURED
        : StoreException.Kind.REFUSED;
  }

  /** One line: the server's own words if it refused, and else the deepest cause. */
  static String reason(Throwable failure) {
    List<Throwable> causes = story(failure).toList();
    Throwable telling =
        causes.stream()
            .filter(cause -> MISCONFIGURED.matcher(cause.toString()).find())
            .reduce((outer, inner) -> inner)
            .orElse(causes.get(causes.size() - 1));
    String words =
        requireNonNullElse(telling.getMessage(), telling.toString()).lines().findFirst().orElse("");
    if (words.contains("WRONGPASS") || words.contains("NOAUTH")) {
      return "the user name or password is wrong or missing";
    }
    return words.contains("MOVED") ? words + " (a cluster needs a redis-cluster:// URL)" : words;
  }

  private static Stream<Throwable> story(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(16)
        .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())));
  }
}
