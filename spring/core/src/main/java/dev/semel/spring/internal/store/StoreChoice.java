package dev.semel.spring.internal.store;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.internal.ApplicationDatabase;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.UnderTest;
import dev.semel.store.Store;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MutablePropertySources;

/**
 * Chooses the store for an application that has no such bean. Outside a test, the memory store must
 * be asked for, since a restart or a second node would run a retry again.
 */
public final class StoreChoice {
  private static final Pattern DATASOURCE =
      Pattern.compile("(?i)datasource(?:\\?createSchema=(true|false))?");

  private static final String TRIAL =
      " For a trial on one node, which forgets every key when it stops, set semel.store=memory.";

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
    boolean hasRedisStore = ClassPath.has("dev.semel.redis.RedisStore");
    Store redis = hasRedisStore ? ApplicationRedis.open(context, "") : null;
    if (redis != null) {
      return redis;
    }
    if (context.getBeanNamesForType(UnderTest.class, true, false).length > 0) {
      return Engine.openStore(config);
    }
    return new NoStore(
        (hasRedisStore
                ? "semel-redis-store uses the application's Redis, and it has none. Set"
                    + " spring.data.redis.host, or give semel.store a whole URL."
                : "None is named. Add dev.semel:semel-redis-store to use the application's Redis,"
                    + " or set semel.store to 'datasource' or to a URL.")
            + TRIAL);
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
    if (!ClassPath.has("dev.semel.redis.RedisStore")) {
      throw new SettingException(
          "semel.store=redis needs the dependency dev.semel:semel-redis-store");
    }
    Store store;
    try {
      store = ApplicationRedis.open(context, url.replaceFirst("^[^?]*\\??", ""));
    } catch (IllegalArgumentException e) {
      throw new SettingException("Bad value for 'store': " + e.getMessage(), e);
    }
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
