package dev.semel.internal.http;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a request's headers and cookies what may tell its sender from others. Each list holds
 * names and values, and leaves out what changes from one try to the next. {@link Senders} says what
 * they count for.
 */
final class SenderMarks {
  // Stored aliases depend on these patterns, down to CHANGING_COOKIE.
  /** Headers that say for whom a request is made. */
  private static final Pattern NAMES_PERSON =
      words(
          "user|username|userid|uid|email|from|subject|principal|identity|behalf|actor|person|account|customer|member|employee|owner|merchant|shop|org|organi[sz]ation|company|team|workspace|tenant");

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

  private static final Pattern NAMES_TENANT =
      words("(tenant|org|organi[sz]ation|company|team|workspace|realm|project)(id)?");

  /** A header with this word may name a person as well, and then counts as that. */
  private static final Pattern MAY_NAME_TENANT = words("store(id)?");

  private static final Pattern TENANT_COOKIE =
      Pattern.compile("(?i)(x-|current[-_]?|active[-_]?)?tenant([-_]?id)?=");

  /** More names for a person, on which no alias depends. */
  private static final Pattern ALSO_NAMES_PERSON =
      words("\\w*impersonat\\w*|(act|acting|run|login)-as|sudo|consumer");

  private static final Pattern HOLDS_SECRET =
      Pattern.compile(
          "token|key|secret|credential|jwt|session|pass(word|port|code|$)|bearer|ticket|assertion|cert|authori[sz]ation");
  private static final Pattern HINTS_AT_SENDER =
      Pattern.compile(
          "auth|login|userinfo|client-?(id|dn|name)|device|visitor|guest|cart|(^|-)sid$");
  private static final Pattern SAYS_WHAT_IT_DOES =
      Pattern.compile(
          "(x-|soap)?action|.*method-override|x-http-method|x-amz-target|.*dry-?run|.*api-version|if-none-match"
              + "|content-range|content-disposition|upload-.*|.*file-?name|slug"
              + "|ce-(id|type|source|subject)|x-github-(event|delivery)|x-idempotency-key");
  private static final Pattern OF_THE_SOFTWARE = Pattern.compile("user-agent|telemetry|client-ip");

  /** These tell one browser from another, but a retry may bring new ones. */
  private static final Pattern ANALYTICS_COOKIE =
      Pattern.compile(
          "(?i)(_ga|_gid|_gcl_.*|_gac_.*|__utm.|_fb[pc]|_hj.*|_clck|_clsk|_uet[sv]id|_pk_.*|__hs.*|hubspotutk|ajs_.*|amp_.*|mp_.*|ph_.*|ai_(user|session)|_ym_.*|_tt.*|_pin_.*|__stripe_[ms]id|optanon.*|intercom-.*|NSC_.*|SRV(ID|NAME)?|lb(id)?|.*affinity.*|.*sticky.*)");

  /** Those among them that name a browser for long. The others change as a page is used. */
  private static final Pattern VISITOR_COOKIE =
      Pattern.compile(
          "(?i)(_ga|_gid|_fbp|_hjSessionUser_.*|_uetvid|hubspotutk|ajs_anonymous_id|ai_user|_ym_uid|__stripe_mid)=.*");

  /** Clients choose header names, so only this many are remembered. */
  private static final int MOST_ROLES = 2000;

  private static final Map<String, Role> ROLES = new ConcurrentHashMap<>();

  private final Map<Role, List<String>> headers = new EnumMap<>(Role.class);
  private final RequestView request;
  private @Nullable List<String> cookies;
  private final Route route;
  private final BearerToken token;

  /** What a header says, going by its name. */
  enum Role {
    TENANT,
    /** For whom the request is made, as a service says when it acts for somebody. */
    PERSON,
    ACTION,
    CREDENTIAL,
    NONE
  }

  SenderMarks(RequestView request, Route route) {
    this.request = request;
    this.route = route;
    token = BearerToken.of(request.header("Authorization"));
    for (String name : request.headerNames()) {
      Role role = roleOf(name);
      if (role != Role.NONE && !name.equalsIgnoreCase(route.header)) {
        headers
            .computeIfAbsent(role, any -> new ArrayList<>())
            .add(name.toLowerCase(Locale.ROOT) + ":" + request.header(name));
      }
    }
    headers.replaceAll(
        (role, lines) -> lines.size() == 1 ? lines : List.copyOf(new TreeSet<>(lines)));
  }

  BearerToken token() {
    return token;
  }

  List<String> of(Role role) {
    return headers.getOrDefault(role, List.of());
  }

  /** The headers and cookies that name a tenant. */
  List<String> tenant() {
    return request.headerLines("Cookie").isEmpty()
        ? of(Role.TENANT)
        : Stream.concat(
                of(Role.TENANT).stream(),
                cookies().stream().filter(cookie -> TENANT_COOKIE.matcher(cookie).lookingAt()))
            .toList();
  }

  /** Cookies count only where there is no bearer token. */
  List<String> credentials() {
    return token.isSent() || request.headerLines("Cookie").isEmpty()
        ? of(Role.CREDENTIAL)
        : Stream.concat(of(Role.CREDENTIAL).stream(), steady(cookies()).stream()).toList();
  }

  /**
   * Weaker hints, for a request with no key and nothing better: the browser's cookies, its address
   * and its software.
   */
  List<String> visitor() {
    if (token.isSent() || request.sessionId() != null) {
      return List.of(token.isSent() ? "" : requireNonNullElse(request.sessionId(), ""));
    }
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
    return Stream.concat(
            cookies().stream()
                .filter(
                    cookie ->
                        !isAnalyticsCookie(cookie) || VISITOR_COOKIE.matcher(cookie).matches()),
            Stream.of(
                PORT.matcher(addresses.split(",", 2)[0].strip()).replaceFirst("$1"),
                request.header("User-Agent")))
        .toList();
  }

  /**
   * What a principal has signed in with. Two users who matched here would get each other's answers.
   * So unless there is a personal token, everything counts that could hold one.
   */
  List<String> allThatMaySignIn() {
    List<String> all = select(name -> !OF_THE_HOP.matcher(name).matches());
    List<String> marks =
        new ArrayList<>(all.stream().filter(PERSONAL_TOKEN.asMatchPredicate()).toList());
    if (!marks.isEmpty()) {
      marks.addAll(
          select(
              name ->
                  (NAMES_PERSON.matcher(name).find() && !name.equals("user-agent"))
                      || route.scopeHeaders.stream().anyMatch(name::equalsIgnoreCase)));
      return marks;
    }
    marks.addAll(all);
    marks.addAll(cookies());
    marks.add(requireNonNullElse(request.query(), ""));
    return marks;
  }

  List<String> steady(List<String> marks) {
    return marks.stream().filter(mark -> !isAnalyticsCookie(mark)).toList();
  }

  /** Goes by the name alone. A header's mark has a colon before any equals sign. */
  private static boolean isAnalyticsCookie(String mark) {
    String name = mark.split("=", 2)[0];
    return name.indexOf(':') < 0 && ANALYTICS_COOKIE.matcher(name).matches();
  }

  private static Role roleOf(String header) {
    Role role = ROLES.get(header);
    if (role == null) {
      role = classify(header.toLowerCase(Locale.ROOT));
      if (ROLES.size() < MOST_ROLES && header.length() < 100) {
        ROLES.put(header, role);
      }
    }
    return role;
  }

  /** The first line that applies gives the role. */
  private static Role classify(String name) {
    if (SAYS_WHAT_IT_DOES.matcher(name).matches()) return Role.ACTION;
    if (NEW_ON_EACH_TRY.matcher(name).find() || OF_THE_SOFTWARE.matcher(name).find())
      return Role.NONE;
    if (HOLDS_SECRET.matcher(name).find()) return Role.CREDENTIAL;
    if (NAMES_TENANT.matcher(name).find()) return Role.TENANT;
    if (NAMES_PERSON.matcher(name).find() || ALSO_NAMES_PERSON.matcher(name).find())
      return Role.PERSON;
    if (MAY_NAME_TENANT.matcher(name).find()) return Role.TENANT;
    return HINTS_AT_SENDER.matcher(name).find() ? Role.CREDENTIAL : Role.NONE;
  }

  private List<String> cookies() {
    List<String> known = cookies;
    if (known == null) {
      known = readCookies();
      cookies = known;
    }
    return known;
  }

  private List<String> readCookies() {
    return request.headerLines("Cookie").stream()
        .flatMap(line -> Stream.of(line.split(";", -1)))
        .map(String::strip)
        .filter(
            cookie ->
                !cookie.isEmpty() && !CHANGING_COOKIE.matcher(cookie.split("=", 2)[0]).matches())
        .sorted()
        .toList();
  }

  private List<String> select(Predicate<String> wanted) {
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
