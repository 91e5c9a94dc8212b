package dev.semel.it;

import dev.semel.memory.MemoryStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;

/** Servers that many tests share. They stop with the JVM. */
final class SharedStores {
  private static Store redis;

  private SharedStores() {}

  static synchronized Store redis() {
    if (redis == null) {
      RedisServer server = RedisServer.start();
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      redis = RedisStore.open(server.url());
    }
    return redis;
  }

  static Store named(String name) {
    return name.equals("memory") ? MemoryStore.create() : redis();
  }
}
