package dev.semel.redis;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** The replicas that must confirm writes. Failures are {@link Unconfirmed}. */
interface Replicas {
  /**
   * What a write has left under a key.
   *
   * @param owner empty for a marker, and the number for a step
   * @param state empty for any, and {@code #} for a step
   */
  record Write(byte[] key, byte[] owner, byte[] state) {}

  /** False if the last that is known is that a write to this key would not be confirmed. */
  boolean keepUp(byte[] key);

  /** Looks again, and fails if they still do not {@linkplain #keepUp keep up}. */
  CompletableFuture<?> admit(byte[] key);

  /** Succeeds once enough of them have a write that the primary has acknowledged. */
  CompletableFuture<?> confirm(Write write, Future<?> caller);
}
