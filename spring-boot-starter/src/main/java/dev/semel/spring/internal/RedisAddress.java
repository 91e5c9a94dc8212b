package dev.semel.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.internal.settings.SettingException;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import java.lang.reflect.Method;
import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ReflectionUtils;

/**
 * What Boot knows of a Redis when the application has no Lettuce connection factory, as a Semel
 * URL.
 */
final class RedisAddress {
  private String kind = "";
  private String login = "";
  private String hosts = "";
  private String rest = "";
  private String database = "0";
  private boolean tls;
  private @Nullable SslBundle bundle;
  private @Nullable String wholeUrl;

  private RedisAddress() {}

  static RedisAddress ofProperties(ApplicationContext context) {
    Binder binder = Binder.get(context.getEnvironment());
    BiFunction<String, String, String> text =
        (name, fallback) ->
            binder.bind("spring.data.redis." + name, String.class).orElseGet(() -> fallback);
    Function<String, String> nodes =
        name ->
            String.join(
                ",",
                binder
                    .bind("spring.data.redis." + name, Bindable.listOf(String.class))
                    .orElseGet(List::of));
    var address = new RedisAddress();
    String bundle = text.apply("ssl.bundle", "");
    address.tls =
        Boolean.parseBoolean(
            text.apply("ssl.enabled", Boolean.toString(!bundle.isEmpty())).strip());
    address.bundle =
        address.tls && !bundle.isEmpty()
            ? context.getBean(SslBundles.class).getBundle(bundle)
            : null;
    address.logIn(text.apply("username", ""), text.apply("password", ""));
    address.database = text.apply("database", "0");
    if (!text.apply("sentinel.master", "").isEmpty()) {
      address.sentinel(
          nodes.apply("sentinel.nodes"),
          text.apply("sentinel.master", ""),
          text.apply("sentinel.username", ""),
          text.apply("sentinel.password", ""));
    } else if (!nodes.apply("cluster.nodes").isEmpty()) {
      address.kind = "-cluster";
      address.hosts = nodes.apply("cluster.nodes");
    } else {
      address.hosts = host(text.apply("host", "localhost"), text.apply("port", "6379"));
      address.wholeUrl = binder.bind("spring.data.redis.url", String.class).orElse(null);
    }
    return address;
  }

  /** Read by method name, as Boot 3 and 4 have the same interface in two packages. */
  static RedisAddress ofConnectionDetails(Object details) {
    var address = new RedisAddress();
    address.logIn(text(details, "getUsername"), text(details, "getPassword"));
    Object sentinel = call(details, "getSentinel");
    Object cluster = call(details, "getCluster");
    Object server =
        sentinel != null
            ? sentinel
            : cluster != null ? cluster : requireNonNull(call(details, "getStandalone"));
    if (sentinel != null) {
      address.sentinel(
          nodes(sentinel),
          text(sentinel, "getMaster"),
          text(sentinel, "getUsername"),
          text(sentinel, "getPassword"));
    } else if (cluster != null) {
      address.kind = "-cluster";
      address.hosts = nodes(cluster);
    } else {
      address.hosts = host(text(server, "getHost"), text(server, "getPort"));
    }
    address.database = text(server, "getDatabase");
    Object ownBundle = call(server, "getSslBundle");
    address.bundle = (SslBundle) (ownBundle != null ? ownBundle : call(details, "getSslBundle"));
    address.tls = address.bundle != null;
    return address;
  }

  Store open() {
    String scheme = (tls ? "rediss" : "redis") + kind;
    String url =
        wholeUrl != null
            ? wholeUrl.replaceFirst("^redis:", scheme + ":")
            : scheme + "://" + login + hosts + "/" + database.strip() + rest;
    try {
      return bundle == null ? RedisStore.open(url) : RedisStore.open(url, sslOptions(bundle));
    } catch (IllegalArgumentException e) {
      throw new SettingException("Cannot use the application's Redis: " + e.getMessage(), e);
    }
  }

  private static io.lettuce.core.SslOptions sslOptions(SslBundle bundle) {
    var options =
        io.lettuce.core.SslOptions.builder()
            .keyManager(bundle.getManagers().getKeyManagerFactory())
            .trustManager(bundle.getManagers().getTrustManagerFactory());
    Optional.ofNullable(bundle.getOptions().getCiphers()).ifPresent(options::cipherSuites);
    Optional.ofNullable(bundle.getOptions().getEnabledProtocols()).ifPresent(options::protocols);
    return options.build();
  }

  private void logIn(String user, String password) {
    login = password.isEmpty() ? "" : encode(user) + ":" + encode(password) + "@";
  }

  private void sentinel(String nodes, String master, String user, String password) {
    kind = "-sentinel";
    hosts = nodes;
    rest =
        "?sentinelMasterId="
            + encode(master)
            + (user.isEmpty() ? "" : "&sentinelUsername=" + encode(user))
            + (password.isEmpty() ? "" : "&sentinelPassword=" + encode(password));
  }

  private static String nodes(Object group) {
    return ((List<?>) requireNonNull(call(group, "getNodes")))
        .stream()
            .map(node -> host(text(node, "host"), text(node, "port")))
            .collect(Collectors.joining(","));
  }

  private static String host(String name, String port) {
    return (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name.strip())
        + ":"
        + port.strip();
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static String text(Object target, String method) {
    return Objects.toString(call(target, method), "");
  }

  private static @Nullable Object call(Object target, String name) {
    Method method = ReflectionUtils.findMethod(target.getClass(), name);
    if (method == null) {
      return null;
    }
    ReflectionUtils.makeAccessible(method);
    return ReflectionUtils.invokeMethod(method, target);
  }
}
