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
  /** Headers that say for whom a request is made. */
  private static final Pattern NAMES_PERSON =
      words(
          "user|username|userid|uid|email|from|subject|principal|identity|behalf|actor|person|account|customer|member|employee|owner|merchant|shop|org|organi[sz]ation|company|team|workspace|tenant");

  private static final Pattern HOLDS_CREDENTIAL =
      words(
          "auth|authorization|authentication|token|key|apikey|secret|credentials?|jwt|session|sessionid|login|client|device|visitor");

  private static final Pattern NEW_ON_EACH_TRY =
      words(
          "sec|(request|call|message|operation)-?id|request-start|idempotency|trace\\w*|span\\w*|b3|baggage|correlation\\w*|time\\w*|date|nonce|signature|attempt|retry|\\w*captcha|[cx]srf\\w*");

  private static final Pattern OF_THE_HOP =
      Pattern.compile(
          "host|connection|via|expect|content-length|transfer-encoding|cookie|x-real-ip|forwarded|x-forwarded-(for|host|port|proto|server)");

  /** A header that holds one person's token, and never one that a whole application shares. */
  private static final Pattern PERSONAL_TOKEN =
      Pattern.compile(
          "(?is)authorization:\\s*+(?!basic"
              + " ).*|(x-)?((auth|access|session|user|id)-)?(token|jwt):.*");

  /** Analytics scripts, CSRF guards and load balancers set or rewrite these between two tries. */
  private static final Pattern CHANGING_COOKIE =
      Pattern.compile(
          "(?i)_ga_.*|_gat.*|_dd_s|__cf.*|.*[cx]srf.*|AWS[AE]LB.*|GCI?LB|INGRESSCOOKIE|ARRAffinity.*|ApplicationGatewayAffinity.*|BIGipServer.*|SERVERID|route(id)?");

  private static final Pattern FORWARDED_FOR = Pattern.compile("(?i)\\bfor=\"?([^\";,]*)");
  private static final Pattern PORT = Pattern.compile("^(\\[.*]|[^:]*):\\d+$");

  private SenderMarks() {}

  /** Headers that name a person, as a service sends them when it acts for one. */
  static List<String> personHeaders(RequestView request, Route route) {
    return select(request, route, SenderMarks::namesPerson);
  }

  /**
   * Those, and headers that hold a credential or name a device, the {@code scope-headers} aside.
   */
  static List<String> identifyingHeaders(RequestView request, Route route) {
    return select(
        request,
        route,
        name ->
            (namesPerson(name) || HOLDS_CREDENTIAL.matcher(name).find())
                && !isScopeHeader(name, route));
  }

  /** The session, or else the cookies, one of which may be the application's own session. */
  static List<String> cookies(RequestView request) {
    String session = request.sessionId();
    return session != null ? List.of("session", session) : steadyCookies(request);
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
   * What a request has signed in with. Two users who matched here would get each other's answers.
   * So unless there is a personal token, everything counts that could hold one.
   */
  static List<String> credentials(RequestView request, Route route) {
    List<String> all = select(request, route, name -> !OF_THE_HOP.matcher(name).matches());
    List<String> marks =
        new ArrayList<>(all.stream().filter(PERSONAL_TOKEN.asMatchPredicate()).toList());
    if (!marks.isEmpty()) {
      marks.addAll(select(request, route, name -> namesPerson(name) || isScopeHeader(name, route)));
      return marks;
    }
    marks.addAll(all);
    marks.addAll(steadyCookies(request));
    marks.add(requireNonNullElse(request.query(), ""));
    return marks;
  }

  private static List<String> steadyCookies(RequestView request) {
    return request.headerLines("Cookie").stream()
        .flatMap(line -> Stream.of(line.split(";", -1)))
        .map(String::strip)
        .filter(
            cookie ->
                !cookie.isEmpty() && !CHANGING_COOKIE.matcher(cookie.split("=", 2)[0]).matches())
        .sorted()
        .toList();
  }

  private static boolean namesPerson(String name) {
    return NAMES_PERSON.matcher(name).find() && !name.equals("user-agent");
  }

  private static boolean isScopeHeader(String name, Route route) {
    return route.scopeHeaders.stream().anyMatch(name::equalsIgnoreCase);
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

  /** Finds any of these as a whole word in a header's name. */
  private static Pattern words(String choices) {
    return Pattern.compile("(?<![a-z0-9])(?:" + choices + ")(?![a-z0-9])");
  }
}
