package dev.semel.redis;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * The servers that must keep a write: a primary that does not evict it, and the replicas that
 * confirm it. Failures are {@link Unconfirmed}.
 */
interface Keepers {

  /**
   * What a write has left under a key.
   *
   * @param owner empty for a marker, and the number for a step
   * @param state empty for any, and {@code #} for a step
   */
  record Write(byte[] key, byte[] owner, byte[] state) {}

  /** False if the last that is known is that a write to this key would not be kept. */
  boolean keepUp(byte[] key);

  /** Looks again, and fails if they still do not {@linkplain #keepUp keep up}. */
  CompletableFuture<?> admit(byte[] key);

  /** False if the primary of this key has no replica to wait for. */
  boolean mustConfirm(byte[] key);

  /** Succeeds once enough replicas have a write that the primary has acknowledged. */
  CompletableFuture<?> confirm(Write write, Future<?> caller);

  /** A message that names a server which may evict records, and the cure. */
  Optional<String> eviction();
}
