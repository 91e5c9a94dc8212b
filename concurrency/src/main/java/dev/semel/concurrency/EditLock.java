package dev.semel.concurrency;

import java.time.Instant;

/** An editor's hold on a resource. */
public final class EditLock {
  private final String token;
  private final Instant expiresAt;

  EditLock(String token, Instant expiresAt) {
    this.token = token;
    this.expiresAt = expiresAt;
  }

  /** The secret that the editor sends as {@code X-Lock-Token}. */
  public String lockToken() {
    return token;
  }

  /** When it ends unless it is renewed, by this node's clock. */
  public Instant expiresAt() {
    return expiresAt;
  }
}
