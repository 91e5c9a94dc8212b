package dev.semel.spring.internal.store;

import static java.util.Objects.requireNonNull;

import dev.semel.spring.internal.ClassPath;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Boot's connection details for Redis. They are read by method name, as Boot 3 and 4 have the same
 * interface in two packages.
 */
record RedisDetails(Object details) {
  static Optional<RedisDetails> of(ApplicationContext context) {
    return Stream.of(
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails")
        .filter(ClassPath::has)
        .map(name -> ClassUtils.resolveClassName(name, context.getClassLoader()))
        .flatMap(type -> Stream.ofNullable(context.getBeanProvider(type).getIfUnique()))
        .findFirst()
        .map(RedisDetails::new);
  }

  /** False for those that Boot makes of the properties, which exist even if there are none. */
  boolean isServiceConnection() {
    return !details.getClass().getName().matches("org\\.springframework\\..*\\.Properties\\w+");
  }

  /** The details do not tell of a {@code rediss} URL, which Boot takes from the properties. */
  RedisAddress address(RedisProperties properties) {
    Object sentinel = call(details, "getSentinel");
    Object cluster = call(details, "getCluster");
    Object listed = call(details, "getMasterReplica");
    Object server;
    RedisAddress address;
    if (sentinel != null) {
      server = sentinel;
      address =
          RedisAddress.sentinel(
              nodes(sentinel),
              text(sentinel, "getMaster"),
              text(sentinel, "getUsername"),
              text(sentinel, "getPassword"));
    } else if (cluster != null) {
      server = cluster;
      address = RedisAddress.cluster(nodes(cluster));
    } else if (listed != null) {
      server = listed;
      address = RedisAddress.listed(nodes(listed));
    } else {
      server = requireNonNull(call(details, "getStandalone"));
      address =
          RedisAddress.standalone(
              RedisAddress.node(text(server, "getHost"), number(server, "getPort")));
    }
    Object ownBundle = call(server, "getSslBundle");
    var bundle = (SslBundle) (ownBundle != null ? ownBundle : call(details, "getSslBundle"));
    return address
        .as(text(details, "getUsername"), text(details, "getPassword"))
        .in(number(server, "getDatabase"))
        .over(
            new RedisAddress.Tls(
                bundle != null || properties.hasTlsUrl(), bundle, properties.checksHostName()));
  }

  private static List<String> nodes(Object group) {
    return ((List<?>) requireNonNull(call(group, "getNodes")))
        .stream().map(node -> RedisAddress.node(text(node, "host"), number(node, "port"))).toList();
  }

  private static int number(Object target, String method) {
    return call(target, method) instanceof Integer number ? number : 0;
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
