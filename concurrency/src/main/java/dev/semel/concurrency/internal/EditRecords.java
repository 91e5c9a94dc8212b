package dev.semel.concurrency.internal;

import dev.semel.concurrency.RefusalException;
import dev.semel.internal.engine.LockLeases;
import dev.semel.internal.record.LockFormat;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Edit locks as records with no retention. The caller holds the resource's named lock. */
public record EditRecords(LockLeases leases, Duration duration) {
  private static final SecureRandom RANDOM = new SecureRandom();

  public String grant(String resource, Instant expiresAt) {
    var secret = new byte[24];
    RANDOM.nextBytes(secret);
    String token = Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
    Lease lease = leases.newLease(id(resource), duration);
    byte[] data = LockFormat.editLock(token, expiresAt);
    StoredRecord found = ask(() -> leases.claim(lease, data));
    if (found.owner() != lease.owner()) {
      throw refusal(found);
    }
    return token;
  }

  public void requireFree(String resource) {
    var unused = heldBy(resource, null);
  }

  public String renew(String resource, String token) {
    Lease lease = heldBy(resource, token).orElseThrow(Refusals::lockExpired);
    if (!ask(() -> leases.renew(lease))) {
      throw Refusals.lockExpired();
    }
    return token.strip();
  }

  /** Whether there was a lock to release. */
  public boolean release(String resource, @Nullable String token) {
    Optional<Lease> held = heldBy(resource, token);
    return ask(
        () -> {
          held.ifPresent(leases::release);
          return held.isPresent();
        });
  }

  /** Lets a write in, and returns what must follow its commit. */
  public Runnable admit(String resource, @Nullable String token) {
    Optional<Lease> held = heldBy(resource, token);
    if (held.isEmpty() && token != null && !token.isBlank()) {
      throw Refusals.lockExpired();
    }
    return () -> held.ifPresent(leases::releaseEventually);
  }

  /** The token's lease, or empty if nobody has the resource. Throws if somebody else has it. */
  private Optional<Lease> heldBy(String resource, @Nullable String token) {
    return ask(() -> leases.find(id(resource)))
        .map(
            found -> {
              if (token == null || !LockFormat.isHeldBy(found.data(), token)) {
                throw refusal(found);
              }
              return new Lease(id(resource), found.owner(), duration, Duration.ZERO);
            });
  }

  /** A renewal leaves the data alone, so past the first expiry the wait is a guess. */
  private RefusalException refusal(StoredRecord found) {
    long left = Duration.between(Instant.now(), LockFormat.firstExpiry(found.data())).toMillis();
    return Refusals.locked(left > 0 ? Duration.ofMillis(left) : duration.dividedBy(3));
  }

  private RecordId id(String resource) {
    return leases.id("edit-lock", resource);
  }

  /** A store that fails is a 503. */
  private static <T> T ask(Supplier<T> call) {
    try {
      return call.get();
    } catch (StoreException e) {
      throw Refusals.storeUnavailable(e);
    }
  }
}
