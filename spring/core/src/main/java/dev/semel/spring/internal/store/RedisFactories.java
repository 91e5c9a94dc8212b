package dev.semel.spring.internal.store;

import dev.semel.internal.settings.SettingException;
import dev.semel.redis.RedisStore;
import dev.semel.redis.internal.ListedNodes;
import dev.semel.spring.internal.ClassPath;
import dev.semel.store.Store;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisURI;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/** A store on the Redis of the application's connection factory. */
final class RedisFactories {
  private RedisFactories() {}

  /** Null if there is no factory, or only one that must have its address from the properties. */
  static @Nullable Store open(ApplicationContext context, String safeguards) {
    // A bean's declared type may be only RedisConnectionFactory, until it has been made.
    Collection<RedisConnectionFactory> all =
        context.getBeansOfType(RedisConnectionFactory.class).values();
    LettuceConnectionFactory lettuce = unique(context, LettuceConnectionFactory.class);
    if (lettuce != null) {
      return RedisStore.using(clientOf(lettuce), safeguards);
    }
    Store onJedis =
        ClassPath.has("redis.clients.jedis.Jedis") ? JedisFactory.open(context, safeguards) : null;
    if (onJedis == null && !all.isEmpty() && !ApplicationRedis.isAddressGiven(context)) {
      throw new SettingException(
          "Semel cannot tell which Redis "
              + all.iterator().next().getClass().getName()
              + " leads to. Set semel.store to its URL.");
    }
    return onJedis;
  }

  static <T> @Nullable T unique(ApplicationContext context, Class<T> type) {
    T factory = context.getBeanProvider(type).getIfUnique();
    if (factory == null && context.getBeanProvider(type).stream().findAny().isPresent()) {
      throw new SettingException(
          "There are several Redis connection factories. Make one primary, or set semel.store.");
    }
    return factory;
  }

  private static Supplier<AbstractRedisClient> clientOf(LettuceConnectionFactory factory) {
    Supplier<AbstractRedisClient> client = () -> started(factory).getRequiredNativeClient();
    return configurationOf(factory) instanceof RedisStaticMasterReplicaConfiguration listed
        ? new ListedNodes(
            client, listed.getNodes().stream().map(node -> uriOf(node, listed, factory)).toList())
        : client;
  }

  /** The factory has a getter for every kind of configuration but a static list of nodes. */
  private static @Nullable Object configurationOf(LettuceConnectionFactory factory) {
    try {
      return new DirectFieldAccessor(factory).getPropertyValue("configuration");
    } catch (BeansException e) {
      throw new SettingException(
          "Semel cannot read where a LettuceConnectionFactory leads in this release of Spring Data"
              + " Redis. Set semel.store to the server's URL.",
          e);
    }
  }

  private static LettuceConnectionFactory started(LettuceConnectionFactory factory) {
    if (!factory.isRunning() && !factory.isEarlyStartup()) {
      factory.start();
    }
    return factory;
  }

  private static RedisURI uriOf(
      RedisStandaloneConfiguration node,
      RedisStaticMasterReplicaConfiguration listed,
      LettuceConnectionFactory factory) {
    LettuceClientConfiguration settings = factory.getClientConfiguration();
    RedisURI uri =
        RedisURI.Builder.redis(node.getHostName(), node.getPort())
            .withDatabase(factory.getDatabase())
            .withSsl(settings.isUseSsl())
            .withStartTls(settings.isStartTls())
            .withVerifyPeer(settings.getVerifyMode())
            .withTimeout(settings.getCommandTimeout())
            .build();
    uri.setCredentialsProvider(
        settings
            .getRedisCredentialsProviderFactory()
            .orElseGet(() -> new RedisCredentialsProviderFactory() {})
            .createCredentialsProvider(listed));
    return uri;
  }
}
