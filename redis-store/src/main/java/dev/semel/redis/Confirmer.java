package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.redis.Keepers.Write;
import dev.semel.redis.Unconfirmed.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Has the replicas of one primary confirm writes, in rounds of one {@code WAIT} for all that have
 * gathered.
 *
 * <p>{@code WAIT} blocks its connection, so it has one of its own, and replays and renewals pass it
 * by. But it vouches only for writes on that connection. So each write is first looked up there,
 * and a key is touched. A replica that has the touch has all that came before it.
 *
 * <p>A {@code WAIT} is short, as the next writes queue behind it. A later one cannot stand in for
 * it, since it aims at a later offset, which a lagging replica never reaches in time. So the writes
 * that are left over are confirmed by the offsets that the replicas have acknowledged.
 */
final class Confirmer {
  /** Bounds how long one script keeps the server. */
  private static final int MAX_KEYS = 1000;

  private final Queue<Pending> queue = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean busy = new AtomicBoolean();
  private final WaitConnection connection;
  private final Quorum quorum;
  private final Quorum.Witness witness;

  /** Belongs to whoever has set {@link #busy}. */
  private final List<Pending> touched = new ArrayList<>();

  /** A cluster, or a proxy before one, refuses a script whose keys are in several slots. */
  private volatile boolean isSharded;

  private volatile long ready;
  private volatile long lastOffset;
  private volatile boolean late;

  Confirmer(WaitConnection connection, Quorum quorum, Quorum.Witness witness) {
    this.connection = connection;
    this.quorum = quorum;
    this.witness = witness;
  }

  /**
   * That there is no replica is believed only while the connection that would tell of one lives.
   */
  boolean isNeeded() {
    return quorum.wanted() > 0 || connection.isDead();
  }

  /** False if the last that is known is that a write would not be confirmed. */
  boolean keepsUp() {
    return ready >= quorum.wanted() && !isBehind();
  }

  /** Looks again, and fails if the replicas still do not keep up. */
  CompletableFuture<?> admit() {
    return whenEnoughAreReady()
        .thenCompose(enough -> isBehind() ? failedFuture(tooSlow()) : completedFuture(true));
  }

  /** With {@code asking}, the key may be in a slot that this node is still importing. */
  CompletableFuture<Boolean> confirm(Write write, Future<?> caller, boolean asking) {
    return admit()
        .thenCompose(
            admitted -> {
              var pending = new Pending(write, caller, asking, new CompletableFuture<>());
              queue.add(pending);
              startRounds();
              return pending.result;
            });
  }

  /** Takes in what the primary says of its replicas. */
  void takeIn(Info info) {
    ready = quorum.update(info, witness);
    lastOffset = info.number("master_repl_offset").orElse(0);
  }

  /**
   * Once a caller has waited in vain, those that wait already show whether the replicas have caught
   * up, or else the next one does. Others would only hold a thread for as long.
   */
  private boolean isBehind() {
    return late && busy.get();
  }

  private CompletableFuture<Info> inspect() {
    return connection
        .replication()
        .thenApply(
            info -> {
              takeIn(info);
              return info;
            });
  }

  private CompletableFuture<Boolean> whenEnoughAreReady() {
    if (connection.isSilent()) {
      return failedFuture(new Unconfirmed(Cause.CONNECTION, "does not answer WAIT"));
    }
    return ready >= quorum.wanted()
        ? completedFuture(true)
        : inspect()
            .thenCompose(
                info -> ready >= quorum.wanted() ? completedFuture(true) : failedFuture(tooFew()));
  }

  private void startRounds() {
    while (!queue.isEmpty() && busy.compareAndSet(false, true)) {
      if (startRound()) {
        return;
      }
      busy.set(false);
    }
  }

  /** False if there is nothing to confirm. */
  private boolean startRound() {
    List<Pending> fresh = new ArrayList<>();
    for (int left = Math.min(queue.size(), MAX_KEYS); left > 0; left--) {
      Pending pending = queue.remove();
      if (pending.caller.isDone()) {
        pending.result.completeExceptionally(tooSlow());
      } else {
        fresh.add(pending);
      }
    }
    if (isSharded) {
      fresh.forEach(pending -> touch(List.of(pending)));
    } else if (!fresh.isEmpty()) {
      touch(fresh);
    }
    if (touched.isEmpty()) {
      return false;
    }
    var unused =
        connection
            .await(quorum.wanted())
            .thenCompose(this::waited)
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    touched.forEach(one -> one.fail(failure));
                  }
                  touched.removeIf(one -> one.result.isDone() || one.isQueuedAgain);
                  if (!startRound()) {
                    busy.set(false);
                    startRounds();
                  }
                });
    return true;
  }

  private void touch(List<Pending> batch) {
    touched.addAll(batch);
    batch.forEach(pending -> pending.session = connection.session());
    var unused =
        connection
            .touch(batch.stream().map(pending -> pending.write).toList(), batch.get(0).asking)
            .whenComplete(
                (found, failure) -> {
                  for (int i = 0; i < batch.size(); i++) {
                    Pending pending = batch.get(i);
                    if (failure == null && found.get(i) == 1) {
                      pending.found = true;
                    } else if (failure == null) {
                      pending.fail(new Unconfirmed(Cause.CONNECTION, "has lost a write"));
                    } else if (batch.size() > 1 && WaitConnection.isErrorReply(failure)) {
                      isSharded = true;
                      pending.queueAgain();
                    } else {
                      pending.fail(failure);
                    }
                  }
                });
  }

  private CompletableFuture<Boolean> waited(long replicas) {
    if (replicas < quorum.wanted()) {
      quorum.waitedInVain();
      return inspect().thenApply(this::confirmByOffset);
    }
    if (touched.stream().anyMatch(pending -> pending.found)) {
      quorum.confirmedBy(replicas);
    }
    touched.forEach(Pending::confirm);
    return completedFuture(true);
  }

  private boolean confirmByOffset(Info info) {
    int wanted = quorum.wanted();
    if (ready < wanted) {
      throw tooFew();
    }
    long written = info.number("master_repl_offset").orElse(0);
    long acknowledged = info.offsetAcknowledgedBy(wanted);
    for (Pending pending : touched) {
      // An offset that a touch has not moved is one that a managed service has made up.
      if (written > pending.offsetBefore) {
        pending.offset = Math.min(pending.offset, written);
      }
      if (pending.offset <= acknowledged) {
        pending.confirm();
      } else if (pending.caller.isDone()) {
        late = true;
        pending.result.completeExceptionally(tooSlow());
      }
    }
    return true;
  }

  private Unconfirmed tooFew() {
    return new Unconfirmed(
        Cause.TOO_FEW,
        "has " + ready + " of the " + quorum.wanted() + " replicas that must confirm a write");
  }

  private static Unconfirmed tooSlow() {
    return new Unconfirmed(Cause.TOO_SLOW, "has replicas that do not confirm writes in time");
  }

  /** A write on its way to the replicas. */
  private final class Pending {
    final CompletableFuture<Boolean> result;
    final Write write;
    final Future<?> caller;
    final boolean asking;
    final long offsetBefore = lastOffset;

    /** A replica that has acknowledged this offset has the write. */
    long offset = Long.MAX_VALUE;

    int session;
    volatile boolean found;
    volatile boolean isQueuedAgain;

    Pending(Write write, Future<?> caller, boolean asking, CompletableFuture<Boolean> result) {
      this.result = result;
      this.write = write;
      this.caller = caller;
      this.asking = asking;
    }

    /** A copy takes over the result. */
    void queueAgain() {
      isQueuedAgain = true;
      queue.add(new Pending(write, caller, asking, result));
    }

    void fail(Throwable failure) {
      if (!isQueuedAgain) {
        result.completeExceptionally(failure);
      }
    }

    /** A client sends {@code WAIT} again after a reconnect, where it succeeds at once. */
    void confirm() {
      if (found && connection.isStillIn(session)) {
        late = false;
        result.complete(true);
      } else {
        fail(new Unconfirmed(Cause.CONNECTION, "was reconnected between a write and its WAIT"));
      }
    }
  }
}
