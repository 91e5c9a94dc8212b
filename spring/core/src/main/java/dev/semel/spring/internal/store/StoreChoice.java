package dev.semel.spring.internal.store;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.internal.ApplicationDatabase;
import dev.semel.spring.internal.ClassPath;
import dev.semel.store.Store;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MutablePropertySources;

/**
 * Chooses the store for an application that has no such bean. Nothing here ever falls back to
 * memory.
 */
public final class StoreChoice {
  private static final Pattern DATASOURCE =
      Pattern.compile("(?i)datasource(?:\\?createSchema=(true|false))?");

  private static final Pattern REDIS = Pattern.compile("(?i)redis(?:\\?replicas=(\\d{1,3}))?");

  private StoreChoice() {}

  public static Store open(Config config, ApplicationContext context) {
    if (config.isSet(Settings.STORE)) {
      String url = config.get(Settings.STORE);
      if (url.matches("(?i)redis(\\?.*)?")) {
        return onApplicationRedis(url, context);
      }
      return url.toLowerCase(Locale.ROOT).startsWith("data")
          ? onDataSource(url, context)
          : Engine.openStore(config);
    }
    Store redis =
        ClassPath.has("dev.semel.redis.RedisStore") ? ApplicationRedis.open(context, 0) : null;
    if (redis != null) {
      return redis;
    }
    CloudPlatform cloud = CloudPlatform.getActive(context.getEnvironment());
    boolean inCloud = cloud != null && cloud != CloudPlatform.NONE;
    if (inCloud || hasRedisProperties(context.getEnvironment())) {
      throw new SettingException(
          (inCloud
                  ? "This application runs on " + cloud
                  : "This application has spring.data.redis properties")
              + ", so it may have several nodes, and on the memory store each would run a"
              + " duplicate. Add dev.semel:semel-redis-store and a Redis, or set semel.store to a"
              + " shared store, or ask for semel.store=memory.");
    }
    return Engine.openStore(config);
  }

  /** The one that Semel itself may have added does not count. */
  static boolean hasRedisProperties(Environment environment) {
    var sources =
        new MutablePropertySources(((ConfigurableEnvironment) environment).getPropertySources());
    sources.remove(KeepJedisAutoConfiguration.SOURCE);
    return new Binder(ConfigurationPropertySources.from(sources))
        .bind("spring.data.redis", Bindable.mapOf(String.class, Object.class))
        .isBound();
  }

  private static Store onApplicationRedis(String url, ApplicationContext context) {
    Matcher options = REDIS.matcher(url);
    if (!options.matches()) {
      throw new SettingException(
          "Bad value for 'store'. Did you mean 'redis' or 'redis?replicas=1'?");
    }
    if (!ClassPath.has("dev.semel.redis.RedisStore")) {
      throw new SettingException(
          "semel.store=redis needs the dependency dev.semel:semel-redis-store");
    }
    String replicas = options.group(1);
    Store store = ApplicationRedis.open(context, replicas == null ? 0 : Integer.parseInt(replicas));
    if (store == null) {
      throw new SettingException(
          "semel.store=redis means the application's Redis, and it has none. Set"
              + " spring.data.redis.host, or give semel.store a whole URL.");
    }
    return store;
  }

  private static Store onDataSource(String url, ApplicationContext context) {
    Matcher options = DATASOURCE.matcher(url);
    if (!options.matches()) {
      throw new SettingException(
          "Bad value for 'store'. Did you mean 'datasource' or 'datasource?createSchema=false'?");
    }
    return context
        .getBean(ApplicationDatabase.class)
        .openStore(!"false".equalsIgnoreCase(options.group(1)));
  }
}
