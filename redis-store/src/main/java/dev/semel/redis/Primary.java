package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One server, watched on a connection of its own, so that no request has to ask whether it has
 * replicas or evicts. It asks {@code INFO}, since managed services refuse {@code CONFIG}.
 */
final class Primary implements Keepers {
  /** How often to {@link #look}, and so for how long a new replica may go unnoticed. */
  static final Duration PAUSE = Duration.ofMillis(250);

  private static final int LOOKS_PER_FULL_LOOK = 4;

  private final AtomicBoolean looking = new AtomicBoolean();
  private final WaitConnection connection;
  private final Confirmer confirmer;
  private final Primaries all;
  private final String name;
  private volatile @Nullable String evicts;

  /** Belongs to whoever has set {@link #looking}. */
  private int looks;

  Primary(WaitConnection connection, Confirmer confirmer, Primaries all, String name, Info first) {
    this.connection = connection;
    this.confirmer = confirmer;
    this.all = all;
    this.name = name;
    takeIn(first, true);
  }

  Confirmer confirmer() {
    return confirmer;
  }

  /** Asks the server again, unless its last answer is still on the way. */
  void look() {
    if (looking.compareAndSet(false, true)) {
      boolean full = ++looks % LOOKS_PER_FULL_LOOK == 0;
      var unused =
          connection
              .info(full ? "default" : "replication")
              .thenAccept(info -> takeIn(info, full))
              .whenComplete((done, failure) -> looking.set(false));
    }
  }

  @Override
  public boolean keepUp(byte[] key) {
    return evicts == null && confirmer.keepsUp();
  }

  @Override
  public CompletableFuture<?> admit(byte[] key) {
    String reason = evicts;
    return reason == null
        ? confirmer.admit()
        : failedFuture(new Unconfirmed(Unconfirmed.Cause.EVICTS, reason));
  }

  @Override
  public boolean mustConfirm(byte[] key) {
    return confirmer.isNeeded();
  }

  @Override
  public CompletableFuture<?> confirm(Write write, Future<?> caller) {
    return confirmer.confirm(write, caller, false);
  }

  @Override
  public Optional<String> eviction() {
    return Optional.ofNullable(connection.isOpen() ? evicts : null).map(why -> name + " " + why);
  }

  private void takeIn(Info info, boolean full) {
    confirmer.takeIn(info);
    all.replicaWatch().check(info.number("connected_slaves").orElse(0));
    if (full) {
      all.met(info);
      evicts = all.safeguards().allowsEviction() ? null : evictionOf(info);
    }
  }

  /** With no memory limit a policy does nothing. */
  private static @Nullable String evictionOf(Info info) {
    String policy = info.text("maxmemory_policy");
    return policy.isEmpty() || policy.equals("noeviction") || info.text("maxmemory").equals("0")
        ? null
        : "has a memory limit and maxmemory-policy "
            + policy
            + ", so it may evict records, and a retry would then run again. Set maxmemory-policy to"
            + " noeviction, or give Semel a Redis of its own. To accept the risk, add the option"
            + " eviction=allow to 'store'.";
  }
}
