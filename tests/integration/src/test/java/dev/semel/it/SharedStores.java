package dev.semel.it;

import dev.semel.memory.MemoryStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Tier;
import dev.semel.store.Store;
import java.util.List;

/** Servers that many tests share. They stop with the JVM. */
final class SharedStores {
  private static Store redis;
  private static Store postgres;

  private SharedStores() {}

  static synchronized Store redis() {
    if (redis == null) {
      RedisServer server = RedisServer.start();
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      redis = RedisStore.open(server.url());
    }
    return redis;
  }

  static synchronized Store postgres() {
    if (postgres == null) {
      postgres = PostgresStore.open(PostgresServer.shared().newDatabase().url());
    }
    return postgres;
  }

  static List<String> chosen() {
    return Tier.choose(List.of("memory", "redis", "postgres"));
  }

  static Store named(String name) {
    return switch (name) {
      case "memory" -> MemoryStore.create();
      case "redis" -> redis();
      default -> postgres();
    };
  }
}
