package dev.semel.concurrency;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.internal.record.LockFormat;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Redisson ties a lock to a thread id. A random one makes each hold its own, on any thread. */
record RedissonProvider(List<RedissonClient> clients) implements LockProvider {
  @Override
  @SuppressWarnings(
      "deprecation") // Redisson has deprecated Redlock, and offers nothing else for independent
  // servers.
  public Optional<Hold> tryLock(String name, Duration wait, Duration lease)
      throws InterruptedException {
    String key = LockFormat.providerKey(name);
    RLock[] locks = clients.stream().map(client -> client.getLock(key)).toArray(RLock[]::new);
    RLock lock = locks.length == 1 ? locks[0] : new org.redisson.RedissonRedLock(locks);
    var hold =
        new RedissonHold(List.of(locks), ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
    CompletableFuture<Boolean> taken =
        lock.tryLockAsync(Math.max(wait.toMillis(), 1), -1, MILLISECONDS, hold.id())
            .toCompletableFuture();
    try {
      return taken.get() ? Optional.of(hold) : Optional.empty();
    } catch (ExecutionException e) {
      throw new StoreException(StoreException.Kind.UNSURE, "Redisson failed: " + e.getCause(), e);
    } catch (InterruptedException e) {
      var unused = taken.thenCompose(late -> hold.release());
      throw e;
    }
  }

  private record RedissonHold(List<RLock> locks, long id) implements Hold {
    /** The watchdog renews, so this only asks. */
    @Override
    public CompletableFuture<Boolean> renew() {
      return majority(lock -> lock.isHeldByThreadAsync(id));
    }

    @Override
    public CompletableFuture<?> release() {
      return majority(lock -> lock.unlockAsync(id).thenApply(done -> true));
    }

    /** Answers as soon as most servers say yes, so that a dead one holds nothing up. */
    private CompletableFuture<Boolean> majority(
        Function<RLock, CompletionStage<Boolean>> question) {
      var verdict = new CompletableFuture<Boolean>();
      var yes = new AtomicInteger();
      CompletableFuture<?>[] answers =
          locks.stream()
              .map(
                  lock ->
                      question
                          .apply(lock)
                          .thenAccept(
                              said -> {
                                if (said && yes.incrementAndGet() > locks.size() / 2) {
                                  verdict.complete(true);
                                }
                              })
                          .toCompletableFuture())
              .toArray(CompletableFuture<?>[]::new);
      var unused =
          CompletableFuture.allOf(answers)
              .handle(
                  (all, failure) ->
                      failure == null
                          ? verdict.complete(false)
                          : verdict.completeExceptionally(failure));
      return verdict;
    }
  }
}
