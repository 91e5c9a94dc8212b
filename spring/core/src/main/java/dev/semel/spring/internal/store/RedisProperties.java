package dev.semel.spring.internal.store;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Reads {@code spring.data.redis.*}, whose class Boot 3 and 4 keep in different packages. */
final class RedisProperties {
  private static final String PREFIX = "spring.data.redis.";

  private final Binder binder;

  RedisProperties(Environment environment) {
    binder = Binder.get(environment);
  }

  /** Whether any says where Redis is. */
  boolean hasAddress() {
    return Stream.of("url", "host", "port").anyMatch(name -> !text(name).isEmpty())
        || Stream.of("sentinel", "cluster", "masterreplica")
            .anyMatch(group -> !nodes(group).isEmpty());
  }

  boolean hasAnyUnder(String group) {
    return !binder
        .bind(PREFIX + group, Bindable.mapOf(String.class, Object.class))
        .orElseGet(Map::of)
        .isEmpty();
  }

  RedisAddress address(ApplicationContext context) {
    return place()
        .as(text("username"), text("password"))
        .in(get("database", Integer.class, 0))
        .over(tls(context));
  }

  /** As in Boot, a {@code rediss} URL turns TLS on, whatever else gives the address. */
  boolean hasTlsUrl() {
    return text("url").strip().toLowerCase(Locale.ROOT).startsWith("rediss");
  }

  boolean checksHostName() {
    return get("ssl.verify-hostname", Boolean.class, true);
  }

  private RedisAddress.Tls tls(ApplicationContext context) {
    String bundle = text("ssl.bundle");
    boolean enabled = get("ssl.enabled", Boolean.class, !bundle.isEmpty());
    return new RedisAddress.Tls(
        enabled || hasTlsUrl(),
        enabled && !bundle.isEmpty() ? context.getBean(SslBundles.class).getBundle(bundle) : null,
        checksHostName());
  }

  String text(String name) {
    return get(name, String.class, "");
  }

  private RedisAddress place() {
    if (!text("sentinel.master").isEmpty()) {
      return RedisAddress.sentinel(
          nodes("sentinel"),
          text("sentinel.master"),
          text("sentinel.username"),
          text("sentinel.password"));
    }
    if (!nodes("cluster").isEmpty()) {
      return RedisAddress.cluster(nodes("cluster"));
    }
    if (!nodes("masterreplica").isEmpty()) {
      return RedisAddress.listed(nodes("masterreplica"));
    }
    return text("url").isEmpty()
        ? RedisAddress.standalone(
            RedisAddress.node(
                get("host", String.class, "localhost"), get("port", Integer.class, 6379)))
        : RedisAddress.url(text("url"));
  }

  private List<String> nodes(String group) {
    return binder
        .bind(PREFIX + group + ".nodes", Bindable.listOf(String.class))
        .orElseGet(List::of);
  }

  private <T> T get(String name, Class<T> type, T fallback) {
    return binder.bind(PREFIX + name, type).orElseGet(() -> fallback);
  }
}
