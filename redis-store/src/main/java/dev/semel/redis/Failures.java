package dev.semel.redis;

import static java.util.Objects.requireNonNullElse;

import dev.semel.store.StoreException;
import io.lettuce.core.RedisConnectionException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;

/** Reads Lettuce's exceptions. Redis 6.2 wraps a script's error in text, hence the searching. */
final class Failures {
  private static final String NO_WAIT = "waiting for replicas needs the command WAIT";
  private static final String NO_INFO = "finding replicas and eviction needs the command INFO";
  private static final Pattern MISCONFIGURED =
      Pattern.compile(
          "WRONGPASS|NOAUTH|NOPERM|ACL failure|without any password configured|DB index is out of"
              + " range|cluster support disabled|SELECT is not allowed|No such master|RedisURI is"
              + " not available|SSLHandshakeException|"
              + NO_WAIT
              + "|"
              + NO_INFO);

  /** What the releases of Redis say of a command or key that a user may not use. */
  private static final Pattern DENIED =
      Pattern.compile(
          "NOPERM|ACL failure|user executing the script can't|[Uu]nknown (Redis"
              + " )?command|unsupported command");

  /** What Redis itself says of a command that it has not applied. */
  private static final Pattern REFUSED =
      Pattern.compile(
          "(^|: -)(READONLY|LOADING|MASTERDOWN|NOREPLICAS|MISCONF|BUSY|NOSCRIPT|CLUSTERDOWN|TRYAGAIN|CROSSSLOT|MOVED|ASK|ERR"
              + " syntax error|ERR unknown command)\\b");

  private Failures() {}

  /** The kind of an error reply. One that is not known may be a proxy's, sent after the write. */
  static StoreException.Kind ofReply(Throwable failure) {
    boolean refused = REFUSED.matcher(String.valueOf(failure.getMessage())).find();
    return kind(failure, refused ? StoreException.Kind.REFUSED : StoreException.Kind.UNSURE);
  }

  /** The kind of a failure to connect, which has applied no command. */
  static StoreException.Kind ofConnecting(Throwable failure) {
    return kind(failure, StoreException.Kind.REFUSED);
  }

  static boolean isDenial(String error) {
    return DENIED.matcher(error).find();
  }

  /** A script with several keys is refused while their slot moves to another shard. */
  static boolean isSlotMoving(Throwable failure) {
    return String.valueOf(unwrap(failure).getMessage()).startsWith("TRYAGAIN");
  }

  /** To throw again inside a chain of futures. */
  static CompletionException wrap(Throwable failure) {
    return new CompletionException(unwrap(failure));
  }

  static StoreException nobodyWaits() {
    return new StoreException(StoreException.Kind.REFUSED, "nobody waits");
  }

  static RuntimeException noWait(String refusal) {
    return new RedisConnectionException(
        NO_WAIT
            + ", which the server refuses ("
            + refusal
            + "). Grant the user +wait. To accept that a failover loses keys, add the option"
            + " replicas=0 to 'store'.");
  }

  static RuntimeException noInfo(String refusal) {
    return new RedisConnectionException(
        NO_INFO
            + ", which the server refuses ("
            + refusal.strip()
            + "). Grant the user +info. Or see to both yourself, and add the options replicas=N and"
            + " eviction=allow to 'store'.");
  }

  /** Without the wrapper that a chain of futures adds. */
  static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException
        ? requireNonNullElse(failure.getCause(), failure)
        : failure;
  }

  static Throwable root(Throwable failure) {
    return causes(failure).reduce((outer, inner) -> inner).orElse(failure);
  }

  private static StoreException.Kind kind(Throwable failure, StoreException.Kind otherwise) {
    String story = story(failure).map(Throwable::toString).collect(Collectors.joining("\n"));
    if (story.contains("OOM command not allowed")) {
      return StoreException.Kind.FULL;
    }
    if (story.contains("WRONGTYPE")) {
      return StoreException.Kind.UNREADABLE;
    }
    return MISCONFIGURED.matcher(story).find() ? StoreException.Kind.MISCONFIGURED : otherwise;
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
    if (telling instanceof SSLHandshakeException) {
      return words + " (name the certificates to trust: caFile in the URL, or an SSL bundle)";
    }
    return words.contains("MOVED") ? words + " (a cluster needs a redis-cluster:// URL)" : words;
  }

  private static Stream<Throwable> story(Throwable failure) {
    return causes(failure)
        .flatMap(
            cause ->
                Stream.concat(
                    Stream.of(cause), Stream.of(cause.getSuppressed()).flatMap(Failures::causes)));
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
  }
}
