package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What tells the sender of a request from other people, when no principal does. Each list holds
 * names and values, and leaves out what changes from one try to the next.
 */
final class SenderMarks {
  private static final Pattern IDENTIFYING =
      Pattern.compile(
          "auth|token|api-?key|secret|credential|jwt|session|login|user(?!-agent)|uid$|email|subject|account|customer|member|merchant|tenant|client|device|visitor");
  private static final Pattern NEW_ON_EACH_TRY =
      Pattern.compile(
          "^sec-|request|trace|span|^b3$|baggage|correlation|time|date|nonce|signature|attempt|retry|captcha|[cx]srf");
  private static final Pattern OF_THE_HOP =
      Pattern.compile(
          "host|connection|via|expect|content-length|transfer-encoding|cookie|x-real-ip|.*forwarded.*");

  /** Analytics scripts and load balancers rewrite these with each click or response. */
  private static final Pattern ROTATING_COOKIE =
      Pattern.compile("_ga_.*|_gat.*|_dd_s|__cf_bm|AWSALB.*");

  private static final Pattern FORWARDED_FOR = Pattern.compile("(?i)\\bfor=\"?([^\";,]*)");
  private static final Pattern PORT = Pattern.compile("^(\\[.*]|[^:]*):\\d+$");

  private SenderMarks() {}

  /** Headers that name a person or a device, the {@code scope-headers} aside. */
  static List<String> headers(RequestView request, Route route) {
    return select(
        request,
        route,
        name ->
            IDENTIFYING.matcher(name).find()
                && route.scopeHeaders.stream().noneMatch(name::equalsIgnoreCase));
  }

  /** The session, or else the cookies, one of which may be the application's own session. */
  static List<String> cookies(RequestView request) {
    String session = request.sessionId();
    if (session != null) {
      return List.of("session", session);
    }
    return request.headerLines("Cookie").stream()
        .flatMap(line -> Stream.of(line.split(";", -1)))
        .map(String::strip)
        .filter(
            cookie ->
                !cookie.isEmpty() && !ROTATING_COOKIE.matcher(cookie.split("=", 2)[0]).matches())
        .sorted()
        .toList();
  }

  /** The client's address and software, which every request has. */
  static List<String> connection(RequestView request) {
    Matcher forwarded = FORWARDED_FOR.matcher(request.header("Forwarded"));
    String addresses =
        Stream.of(
                request.header("X-Forwarded-For"),
                forwarded.find() ? forwarded.group(1) : "",
                request.header("X-Real-IP"),
                request.remoteAddress())
            .filter(address -> address != null && !address.isEmpty())
            .findFirst()
            .orElse("");
    return List.of(
        PORT.matcher(addresses.split(",", 2)[0].strip()).replaceFirst("$1"),
        request.header("User-Agent"));
  }

  /**
   * What a request has signed in with. A token belongs to one person, so beside it the cookies do
   * not count. If nothing looks like a credential, everything that could be one counts.
   */
  static List<String> credentials(RequestView request, Route route) {
    List<String> marks =
        new ArrayList<>(
            select(
                request,
                route,
                name ->
                    IDENTIFYING.matcher(name).find()
                        || route.scopeHeaders.stream().anyMatch(name::equalsIgnoreCase)));
    if (marks.stream()
        .noneMatch(mark -> mark.matches("(?is)[^:]*token[^:]*:.*|authorization:\\s*bearer .*"))) {
      marks.addAll(cookies(request));
    }
    if (marks.isEmpty()) {
      marks.addAll(select(request, route, name -> !OF_THE_HOP.matcher(name).matches()));
      marks.add(requireNonNullElse(request.query(), ""));
    }
    return marks;
  }

  private static List<String> select(RequestView request, Route route, Predicate<String> wanted) {
    return request.headerNames().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .filter(
            name ->
                !name.equalsIgnoreCase(route.header)
                    && wanted.test(name)
                    && !NEW_ON_EACH_TRY.matcher(name).find())
        .distinct()
        .sorted()
        .map(name -> name + ":" + request.header(name))
        .toList();
  }
}
