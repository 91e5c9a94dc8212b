package dev.semel.gateway;

import dev.semel.rig.RedisServer;
import java.util.UUID;

/**
 * One gateway on Redis for all tests, with the default settings but for one path. They end with the
 * test's JVM.
 */
final class Shared {
  static final Upstream upstream = new Upstream();
  static final RedisServer redis = RedisServer.start();
  static final Gateway gateway =
      new Gateway(
          upstream.port,
          "--store=" + redis.url(),
          "--store-timeout=30s",
          "--routes.hashed.paths=/hashed",
          "--routes.hashed.missing-key=hash-body");

  private Shared() {}

  static String newKey() {
    return UUID.randomUUID().toString();
  }
}
