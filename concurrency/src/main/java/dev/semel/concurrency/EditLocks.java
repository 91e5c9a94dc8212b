package dev.semel.concurrency;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.semel.Attempt;
import dev.semel.concurrency.internal.EditRecords;
import dev.semel.concurrency.internal.LockSettings;
import dev.semel.concurrency.internal.LockTable;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.store.Store;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Locks that a person holds across requests, while editing. Safe to share between threads.
 *
 * <p>Granting, renewing, releasing and every write take the resource's named lock first. So no lock
 * is granted while a write is uncommitted, and no write slips in after its check. Calls throw a
 * {@link RefusalException}: 423 {@code locked} with {@code Retry-After} while another editor has
 * the resource, and 423 {@code lock-expired} for a token that holds nothing.
 */
public final class EditLocks {
  /** The request header that carries the token. */
  public static final String HEADER = "X-Lock-Token";

  private final Store store;
  private final LockTable locks;
  private final EditRecords records;
  private final Duration lease;

  private EditLocks(Store store, LockTable locks, Duration lease) {
    this.store = store;
    this.locks = locks;
    this.lease = lease;
    records = locks.editRecords(store, lease);
  }

  /**
   * Edit locks in a store, under the namespace of these named locks. They last 5 minutes.
   *
   * @throws IllegalArgumentException unless the locks come from {@code Locks.on}, or wrap such
   */
  public static EditLocks on(Store store, Locks locks) {
    return new EditLocks(store, LockTable.behind(locks), LockSettings.EDIT_LEASE.initial());
  }

  /**
   * The same, with locks that last this long after they are granted or renewed.
   *
   * @throws IllegalArgumentException if that is under 300 ms
   */
  public EditLocks lasting(Duration lease) {
    return new EditLocks(store, locks, LockSettings.EDIT_LEASE.parse(lease.toString()));
  }

  /** Locks a resource, such as {@code product:1}. Read it only afterwards. */
  public EditLock acquire(String resource) {
    // Other editors are refused before they queue for the named lock, which the holder needs for
    // its write.
    records.requireFree(resource);
    Instant expiresAt = Instant.now().plus(lease);
    return new EditLock(
        locks.resource(resource).call(() -> records.grant(resource, expiresAt)), expiresAt);
  }

  /** Starts the holder's time anew. A lock that has expired is never revived. */
  public EditLock renew(String resource, String token) {
    Instant expiresAt = Instant.now().plus(lease);
    return new EditLock(
        locks.resource(resource).call(() -> records.renew(resource, token)), expiresAt);
  }

  /** Frees the resource. Does nothing if it is free already. */
  public void release(String resource, @Nullable String token) {
    var unused = locks.resource(resource).call(() -> records.release(resource, token));
  }

  /**
   * The lock to write a resource under. It refuses the work unless the token is the holder's, or is
   * null while there is no holder. When the work has returned and committed, the edit lock is
   * released; to keep it, as after a validation error, throw.
   */
  public NamedLock forWrite(String resource, @Nullable String token) {
    return locks.resource(resource).guardedBy(() -> records.admit(resource, token));
  }

  /**
   * Serves a resource's {@code edit-lock} route, once the application has checked the caller's
   * rights. {@code POST} acquires, or with a token renews, and answers 200 with {@code lockToken}
   * and {@code expiresAt}. {@code DELETE} releases, and answers 204. Any other method gets 405.
   */
  public void serve(String resource, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (request.getAttribute(Attempt.class.getName()) instanceof CurrentAttempt attempt
        && attempt.isHashed()) {
      // On a path that the filter does not know for a lock route, a replay would give the token
      // away.
      attempt.release();
    }
    String token = request.getHeader(HEADER);
    switch (request.getMethod()) {
      case "POST" -> {
        EditLock lock =
            token == null || token.isBlank() ? acquire(resource) : renew(resource, token);
        response.setHeader("Cache-Control", "no-store");
        response.setContentType("application/json");
        response
            .getOutputStream()
            .print(
                JsonNodeFactory.instance
                    .objectNode()
                    .put("lockToken", lock.lockToken())
                    .put("expiresAt", lock.expiresAt().truncatedTo(ChronoUnit.MILLIS).toString())
                    .toString());
      }
      case "DELETE" -> {
        release(resource, token);
        response.setStatus(HttpServletResponse.SC_NO_CONTENT);
      }
      default -> {
        response.setHeader("Allow", "POST, DELETE");
        response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
      }
    }
  }
}
