package dev.semel.spring.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.settings.SettingException;
import dev.semel.redis.RedisStore;
import dev.semel.redis.internal.ListedNodes;
import dev.semel.store.Store;
import io.lettuce.core.SslOptions;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** Where the application's Redis is and how to log in, on its way to becoming a Semel URL. */
final class RedisAddress {
  private final List<String> options = new ArrayList<>();
  private final String kind;
  private final List<String> nodes;
  private String login = "";
  private int database;
  private Tls tls = Tls.OFF;
  private @Nullable String wholeUrl;

  /** With no bundle, the JVM's certificates are trusted. */
  record Tls(boolean enabled, @Nullable SslBundle bundle, boolean checksHostName) {
    static final Tls OFF = new Tls(false, null, true);

    Tls enabled(boolean enabled) {
      return new Tls(enabled, bundle, checksHostName);
    }
  }

  private RedisAddress(String kind, List<String> nodes) {
    this.kind = kind;
    this.nodes = nodes;
  }

  static RedisAddress standalone(String node) {
    return new RedisAddress("", List.of(node));
  }

  static RedisAddress cluster(List<String> nodes) {
    return new RedisAddress("-cluster", nodes);
  }

  /** A primary and its replicas, in any order. */
  static RedisAddress listed(List<String> nodes) {
    return new RedisAddress(ListedNodes.URL_KIND, nodes);
  }

  static RedisAddress sentinel(
      List<String> nodes, String primary, @Nullable String user, @Nullable String password) {
    var address = new RedisAddress("-sentinel", nodes);
    address.option("sentinelMasterId", primary);
    address.option("sentinelUsername", user);
    address.option("sentinelPassword", password);
    return address;
  }

  static RedisAddress url(String url) {
    var address = new RedisAddress("", List.of());
    address.wholeUrl = url.strip();
    return address;
  }

  static String node(String host, int port) {
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host.strip())
        + ":"
        + port;
  }

  RedisAddress as(@Nullable String user, @Nullable String password) {
    if (password != null && !password.isEmpty()) {
      login = encode(user == null ? "" : user) + ":" + encode(password) + "@";
    }
    return this;
  }

  RedisAddress in(int database) {
    this.database = database;
    return this;
  }

  RedisAddress over(Tls tls) {
    this.tls = tls;
    return this;
  }

  Tls tls() {
    return tls;
  }

  boolean isSamePlaceAs(RedisAddress other) {
    return database == other.database && Set.copyOf(nodes).equals(Set.copyOf(other.nodes));
  }

  Store open(String safeguards) {
    if (!safeguards.isEmpty()) {
      options.add(safeguards);
    }
    option("verifyPeer", tls.enabled() && !tls.checksHostName() ? "CA" : null);
    String[] url =
        (wholeUrl != null
                ? wholeUrl
                : "redis" + kind + "://" + login + String.join(",", nodes) + "/" + database)
            .replaceFirst("(?i)^rediss?", tls.enabled() ? "rediss" : "$0")
            .split("(?=#[^@]*$)", 2);
    if (!options.isEmpty()) {
      url[0] += (url[0].matches(".*\\?[^@]*") ? "&" : "?") + String.join("&", options);
    }
    SslBundle bundle = tls.enabled() ? tls.bundle() : null;
    try {
      return bundle == null
          ? RedisStore.open(String.join("", url))
          : RedisStore.open(String.join("", url), sslOptions(bundle));
    } catch (IllegalArgumentException e) {
      throw new SettingException("Cannot use the application's Redis: " + e.getMessage(), e);
    }
  }

  private static SslOptions sslOptions(SslBundle bundle) {
    var options =
        SslOptions.builder()
            .keyManager(bundle.getManagers().getKeyManagerFactory())
            .trustManager(bundle.getManagers().getTrustManagerFactory());
    Optional.ofNullable(bundle.getOptions().getCiphers()).ifPresent(options::cipherSuites);
    Optional.ofNullable(bundle.getOptions().getEnabledProtocols()).ifPresent(options::protocols);
    return options.build();
  }

  private void option(String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      options.add(name + "=" + encode(value));
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
