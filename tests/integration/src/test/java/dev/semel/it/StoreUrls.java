package dev.semel.it;

import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import java.util.function.Consumer;

/** Empty stores that nodes in other JVMs can reach. */
enum StoreUrls {
  REDIS,
  CLUSTER,
  POSTGRES;

  /** Hands what must be stopped after the test to {@code closer}. */
  String start(Consumer<AutoCloseable> closer) {
    return switch (this) {
      case REDIS -> {
        RedisServer server = RedisServer.start();
        closer.accept(server);
        yield server.url();
      }
      case CLUSTER -> {
        RedisGroup cluster = RedisGroup.cluster(false);
        closer.accept(cluster);
        yield cluster.url();
      }
      case POSTGRES -> PostgresServer.shared().newDatabase().url();
    };
  }
}
