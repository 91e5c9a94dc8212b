package dev.semel.concurrency;

import java.util.List;
import org.redisson.api.RedissonClient;

/**
 * Named locks on Redisson, which the application must add as a dependency. Its watchdog renews
 * them, so {@code lockWatchdogTimeout} is how long one outlasts a dead node.
 */
public final class RedissonLocks {
  private RedissonLocks() {}

  /** An {@code RLock} for each name, under the key {@code semel:lock:} and a digest of the name. */
  public static LockProvider on(RedissonClient client) {
    return new RedissonProvider(List.of(client));
  }

  /**
   * Redisson's Redlock: a lock is held while most of these independent servers agree.
   *
   * @throws IllegalArgumentException if there are fewer than three
   */
  public static LockProvider redlock(List<RedissonClient> clients) {
    if (clients.size() < 3) {
      throw new IllegalArgumentException("Redlock needs three or more independent servers");
    }
    return new RedissonProvider(List.copyOf(clients));
  }
}
