package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.semel.redis.internal.ListedNodes;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.StaticCredentialsProvider;
import java.io.File;
import java.net.URL;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A parsed URL. It is read here and not by Lettuce, whose errors quote the URL with its password,
 * and which takes a misspelt option or port without a word.
 *
 * @param name the servers, for messages
 * @param safeguards the options against lost records
 * @param tls the certificates to trust
 */
record RedisUrl(
    List<RedisURI> uris, boolean cluster, String name, Safeguards safeguards, SslOptions tls) {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final Duration HANDSHAKE = Duration.ofSeconds(3);
  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s)?(?<kind>|-sentinel|-cluster|"
              + ListedNodes.URL_KIND
              + ")://(?:(?<login>.*)@)?(?<hosts>[^/?#@]*)(?:/(?<db>\\d{0,5}))?(?:\\?(?<query>[^#]*))?(?:#(?<master>.*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?");
  private static final List<String> OPTIONS =
      List.of(
          "replicas",
          "eviction",
          "caFile",
          "verifyPeer",
          "sentinelMasterId",
          "sentinelUsername",
          "sentinelPassword");

  static RedisUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "a Redis URL looks like redis://user:password@host:6379/0");
    }
    Map<String, String> options = options(url.group("query"), OPTIONS);
    String kind = url.group("kind").toLowerCase(Locale.ROOT);
    List<RedisURI> hosts =
        Stream.of(url.group("hosts").split(",", -1))
            .map(host -> host(host.strip(), kind.equals("-sentinel") ? 26379 : 6379))
            .toList();
    String name =
        "Redis at "
            + hosts.stream()
                .map(host -> host.getHost() + ":" + host.getPort())
                .collect(Collectors.joining(","));
    if (kind.isEmpty() && hosts.size() > 1) {
      throw new IllegalArgumentException(
          "several hosts need redis-sentinel:// or redis-cluster://");
    }
    hosts.forEach(host -> secure(host, url, options));
    List<RedisURI> uris =
        kind.equals("-sentinel") ? List.of(throughSentinels(hosts, url, options)) : hosts;
    uris.forEach(uri -> logIn(uri, url));
    File caFile = options.containsKey("caFile") ? new File(options.get("caFile")) : null;
    if (caFile != null && !caFile.canRead()) {
      throw new IllegalArgumentException("the caFile " + caFile + " cannot be read");
    }
    if (url.group("tls") == null && (caFile != null || options.containsKey("verifyPeer"))) {
      log.warn("{} is reached without TLS. Write rediss for caFile and verifyPeer to apply.", name);
    }
    return new RedisUrl(
        uris,
        kind.equals("-cluster"),
        name,
        Safeguards.of(options),
        caFile == null ? SslOptions.create() : SslOptions.builder().trustManager(caFile).build());
  }

  RedisUrl trusting(SslOptions certificates) {
    return new RedisUrl(uris, cluster, name, safeguards, certificates);
  }

  private static RedisURI host(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    int port =
        !host.matches() ? 0 : host.group(3) == null ? defaultPort : Integer.parseInt(host.group(3));
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(
          "each Redis server must be written as host or host:port, with a port from 1 to 65535");
    }
    return RedisURI.create(requireNonNullElse(host.group(1), host.group(2)), port);
  }

  private static RedisURI throughSentinels(
      List<RedisURI> sentinels, Matcher url, Map<String, String> options) {
    String master =
        options.getOrDefault(
            "sentinelMasterId", decode(requireNonNullElse(url.group("master"), "")));
    if (master.isEmpty()) {
      throw new IllegalArgumentException(
          "a Sentinel URL ends with the name of the primary, as in"
              + " redis-sentinel://host:26379#mymaster");
    }
    RedisURI.Builder builder = RedisURI.builder().withSentinelMasterId(master);
    sentinels.forEach(builder::withSentinel);
    RedisURI uri = builder.build();
    secure(uri, url, options);
    String password = options.get("sentinelPassword");
    if (password != null) {
      uri.getSentinels()
          .forEach(
              sentinel ->
                  sentinel.setCredentialsProvider(
                      new StaticCredentialsProvider(
                          options.get("sentinelUsername"), password.toCharArray())));
    }
    return uri;
  }

  private static void secure(RedisURI uri, Matcher url, Map<String, String> options) {
    String verify = options.getOrDefault("verifyPeer", "FULL").toUpperCase(Locale.ROOT);
    if (!verify.matches("FULL|CA|NONE")) {
      throw new IllegalArgumentException("verifyPeer is one of FULL, CA and NONE");
    }
    uri.setSsl(url.group("tls") != null);
    uri.setVerifyPeer(SslVerifyMode.valueOf(verify));
    uri.setTimeout(HANDSHAKE);
  }

  private static void logIn(RedisURI uri, Matcher url) {
    String login = url.group("login");
    if (login != null) {
      int colon = login.indexOf(':');
      uri.setCredentialsProvider(
          new StaticCredentialsProvider(
              colon > 0 ? decode(login.substring(0, colon)) : null,
              decode(login.substring(colon + 1)).toCharArray()));
    }
    String database = requireNonNullElse(url.group("db"), "");
    uri.setDatabase(database.isEmpty() ? 0 : Integer.parseInt(database));
  }

  static Map<String, String> options(@Nullable String query, List<String> allowed) {
    Map<String, String> options = new HashMap<>();
    for (String option : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] pair = option.split("=", 2);
      String name =
          allowed.stream()
              .filter(known -> pair.length == 2 && known.equalsIgnoreCase(pair[0]))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "Redis has no options but " + String.join(", ", allowed)));
      options.put(name, decode(pair[1]));
    }
    return options;
  }

  private static String decode(String text) {
    if (Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find()) {
      throw new IllegalArgumentException("a % in a Redis URL must be written as %25");
    }
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
