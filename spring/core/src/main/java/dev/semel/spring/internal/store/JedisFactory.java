package dev.semel.spring.internal.store;

import static java.util.Objects.requireNonNull;

import dev.semel.store.Store;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import redis.clients.jedis.DefaultJedisClientConfig;

/** A store with a client of its own, on the Redis that a Jedis connection factory leads to. */
final class JedisFactory {
  private static final Logger log = LoggerFactory.getLogger(JedisFactory.class);

  private JedisFactory() {}

  /** Null if the application has no such factory. */
  static @Nullable Store open(ApplicationContext context, String safeguards) {
    JedisConnectionFactory factory = RedisFactories.unique(context, JedisConnectionFactory.class);
    if (factory == null) {
      return null;
    }
    RedisAddress configured = ApplicationRedis.configured(context);
    // Lettuce cannot use the factory's SSLSocketFactory, so the certificates are the properties'.
    RedisAddress.Tls tls = configured == null ? RedisAddress.Tls.OFF : configured.tls();
    RedisAddress address = addressOf(factory).over(tls.enabled(usesTls(factory)));
    if (configured != null
        && ApplicationRedis.isAddressGiven(context)
        && !address.isSamePlaceAs(configured)) {
      log.warn(
          "Semel uses the Redis of the JedisConnectionFactory, and spring.data.redis names"
              + " another. If Semel's records are in that one, set semel.store to its URL.");
    }
    return address.open(safeguards);
  }

  /** A customizer may turn TLS on without the factory knowing. */
  private static boolean usesTls(JedisConnectionFactory factory) {
    var builder = DefaultJedisClientConfig.builder().ssl(factory.isUseSsl());
    factory.getClientConfiguration().getCustomizer().ifPresent(own -> own.customize(builder));
    DefaultJedisClientConfig config = builder.build();
    return config.isSsl() || config.getSslOptions() != null;
  }

  private static RedisAddress addressOf(JedisConnectionFactory factory) {
    var sentinel = factory.getSentinelConfiguration();
    var cluster = factory.getClusterConfiguration();
    if (sentinel != null) {
      return RedisAddress.sentinel(
              nodes(sentinel.getSentinels()),
              requireNonNull(requireNonNull(sentinel.getMaster()).getName()),
              sentinel.getSentinelUsername(),
              text(sentinel.getSentinelPassword()))
          .as(sentinel.getUsername(), text(sentinel.getPassword()))
          .in(sentinel.getDatabase());
    }
    if (cluster != null) {
      return RedisAddress.cluster(nodes(cluster.getClusterNodes()))
          .as(cluster.getUsername(), text(cluster.getPassword()));
    }
    var server = requireNonNull(factory.getStandaloneConfiguration());
    return RedisAddress.standalone(RedisAddress.node(server.getHostName(), server.getPort()))
        .as(server.getUsername(), text(server.getPassword()))
        .in(server.getDatabase());
  }

  private static List<String> nodes(Collection<RedisNode> nodes) {
    return nodes.stream()
        .map(
            node ->
                RedisAddress.node(requireNonNull(node.getHost()), requireNonNull(node.getPort())))
        .toList();
  }

  private static String text(RedisPassword password) {
    return password.map(String::new).orElse("");
  }
}
