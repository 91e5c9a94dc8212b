package dev.semel.internal.engine;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.settings.Spelling;
import dev.semel.store.Store;
import dev.semel.store.StoreProvider;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the store that the {@code store} setting names. */
public final class Stores {
  /** A first connection also loads classes and shakes hands, which no call's own limit is for. */
  public static final Duration FIRST_CONTACT = Duration.ofSeconds(8);

  private static final Logger log = LoggerFactory.getLogger(Stores.class);
  private static final Pattern SCHEME =
      Pattern.compile("(jdbc:)?[a-z][a-z0-9+-]{0,23}(?=://|\\?|$)");
  private static final Map<String, String> ARTIFACTS =
      new TreeMap<>(
          Map.of(
              "memory",
              "semel-memory-store",
              "jdbc:postgresql",
              "semel-postgres-store",
              "jdbc:mysql",
              "semel-mysql-store",
              "jdbc:mariadb",
              "semel-mysql-store",
              "redis",
              "semel-redis-store",
              "rediss",
              "semel-redis-store",
              "redis-sentinel",
              "semel-redis-store",
              "rediss-sentinel",
              "semel-redis-store",
              "redis-cluster",
              "semel-redis-store",
              "rediss-cluster",
              "semel-redis-store"));

  private Stores() {}

  /** No message repeats more of the URL than its scheme, as the rest may hold a password. */
  public static Store open(Config config) {
    String url = config.get(Settings.STORE);
    Matcher start = SCHEME.matcher(url.toLowerCase(Locale.ROOT));
    if (!start.lookingAt()) {
      throw bad("it must be 'memory' or a URL such as redis://localhost:6379");
    }
    String scheme = start.group();
    for (StoreProvider provider : ServiceLoader.load(StoreProvider.class)) {
      if (provider.accepts(scheme)) {
        if (scheme.equals("memory")) {
          log.warn(
              "The memory store guards this JVM alone, and forgets every key when it stops. With"
                  + " more than one node, set 'store' to a shared one.");
        }
        try {
          return provider.open(scheme + url.substring(scheme.length()));
        } catch (IllegalArgumentException e) {
          throw bad(String.valueOf(e.getMessage()));
        }
      }
    }
    if (!config.isSet(Settings.STORE)) {
      throw new SettingException(
          "'store' is not set. Give it a URL, such as redis://localhost:6379, or for one JVM add"
              + " the dependency dev.semel:semel-memory-store.");
    }
    String artifact = ARTIFACTS.get(scheme);
    throw bad(
        artifact != null
            ? "'" + scheme + "' needs the dependency dev.semel:" + artifact
            : "no store is called '"
                + scheme
                + "'. Did you mean '"
                + Spelling.nearest(scheme, ARTIFACTS.keySet())
                + "'?");
  }

  private static SettingException bad(String reason) {
    return new SettingException("Bad value for 'store': " + reason);
  }
}
