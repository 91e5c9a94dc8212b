package dev.semel.internal.delivery;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.internal.InHeap;
import dev.semel.internal.NodeClock;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Calls the store under {@code store-timeout}, and reports how each call went. */
public final class StoreCalls {
  /** A call whose failure is reported by whoever made it. */
  private static final String CHECK = "check";

  private record Sent(long at, CompletableFuture<?> reply) {}

  private final Queue<Sent> unanswered = new ConcurrentLinkedQueue<>();
  private final RareLog failures = new RareLog(LoggerFactory.getLogger(StoreCalls.class));
  private final Store store;
  private final NodeClock clock;
  private final Duration timeout;
  private final Events events;
  private final LimitedCalls limited;

  /** One call to a store. */
  public interface Command<T> extends Function<Store, CompletableFuture<T>> {}

  public StoreCalls(Store store, Duration timeout, Events events) {
    this.store = store;
    clock = NodeClock.of(store);
    this.timeout = timeout;
    this.events = events;
    limited = new LimitedCalls(this, timeout, store instanceof InHeap);
  }

  /** Claims, renewals and final calls go through this, to wait their turn. Other calls do not. */
  public LimitedCalls limited() {
    return limited;
  }

  /** Blocks, and throws unless the store can keep this namespace. */
  public void check(String namespace, Duration limit) {
    var unused = await(CHECK, target -> target.check(namespace), limit);
  }

  public <T> T await(String operation, Command<T> command) {
    return await(operation, command, timeout);
  }

  /** Blocks until the store answers or the limit is over. */
  public <T> T await(String operation, Command<T> command, Duration limit) {
    return Stages.result(call(Scheduler.BLOCKING, operation, command, limit.toNanos()));
  }

  /** The stage fails with a {@link StoreException} if the call fails or times out. */
  public <T> CompletableFuture<T> call(Scheduler scheduler, String operation, Command<T> command) {
    return call(scheduler, operation, command, timeout.toNanos());
  }

  <T> CompletableFuture<T> call(
      Scheduler scheduler, String operation, Command<T> command, long limit) {
    return store instanceof InHeap
        ? callNow(scheduler, operation, command, limit)
        : scheduler.withOthers(() -> callNow(scheduler, operation, command, limit));
  }

  private <T> CompletableFuture<T> callNow(
      Scheduler scheduler, String operation, Command<T> command, long limit) {
    long start = System.nanoTime();
    CompletableFuture<T> reply = start(command);
    return scheduler
        .whenOver(reply, reply.isDone() ? 0 : limit - (System.nanoTime() - start))
        .thenApply(over -> answerOf(operation, start, reply));
  }

  /** The same for housekeeping, which neither the log nor the listeners hear of. */
  public <T> CompletableFuture<T> quietly(Scheduler scheduler, Command<T> command) {
    return quietly(scheduler, command, timeout);
  }

  public <T> CompletableFuture<T> quietly(Scheduler scheduler, Command<T> command, Duration limit) {
    CompletableFuture<T> reply = start(command);
    return scheduler
        .whenOver(reply, limit.toNanos())
        .thenCompose(
            over -> {
              if (!reply.isDone()) {
                reply.completeExceptionally(new TimeoutException());
              }
              return reply.exceptionallyCompose(thrown -> failedFuture(asStoreFailure(thrown)));
            });
  }

  /** The store is told of a timeout first, since it may know that the call was never sent. */
  private <T> T answerOf(String operation, long start, CompletableFuture<T> reply) {
    if (!reply.isDone()) {
      reply.completeExceptionally(new TimeoutException());
    }
    try {
      T value = reply.join();
      answered(operation, start);
      return value;
    } catch (CompletionException | CancellationException e) {
      throw failed(operation, e);
    }
  }

  /** Sends a call without waiting for it. Exactly one of the two consumers is called. */
  <T> void send(
      String operation,
      Command<T> command,
      Consumer<T> onAnswer,
      Consumer<StoreException> onFailure) {
    long start = System.nanoTime();
    CompletableFuture<T> reply;
    try {
      reply = start(command);
    } catch (OutOfMemoryError e) {
      reply = failedFuture(e);
    }
    if (!reply.isDone()) {
      unanswered.add(new Sent(start, reply));
    }
    var unused =
        reply.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                onAnswer.accept(value);
                answered(operation, start);
              } else {
                onFailure.accept(failed(operation, failure));
              }
            });
  }

  /** Fails the sent calls whose time is up. They have one timeout, so the oldest are first. */
  public void expire(long now) {
    for (Sent oldest = unanswered.peek();
        oldest != null && (oldest.reply().isDone() || now - oldest.at() > timeout.toNanos());
        oldest = unanswered.peek()) {
      unanswered.remove();
      oldest.reply().completeExceptionally(new TimeoutException());
    }
  }

  /** Starts a call that its caller will wait for later. */
  public <T> CompletableFuture<T> start(Command<T> command) {
    try {
      return command.apply(store);
    } catch (RuntimeException e) {
      return failedFuture(e);
    }
  }

  /** Lets a caller start a call that it will wait for later, if at all. */
  public void tell(Consumer<Store> call) {
    call.accept(store);
  }

  public NodeClock clock() {
    return clock;
  }

  public Duration timeout() {
    return timeout;
  }

  public void answered(String operation, long start) {
    events.tell(
        listener -> listener.storeAnswered(operation, Duration.ofNanos(System.nanoTime() - start)));
  }

  private StoreException asStoreFailure(Throwable thrown) {
    boolean wrapped = thrown instanceof ExecutionException || thrown instanceof CompletionException;
    Throwable cause = wrapped ? requireNonNullElse(thrown.getCause(), thrown) : thrown;
    String reason =
        cause instanceof TimeoutException ? store + " did not answer in time" : cause.toString();
    return cause instanceof StoreException known
        ? known
        : new StoreException(StoreException.Kind.UNSURE, reason, cause);
  }

  public StoreException failed(String operation, Throwable thrown) {
    StoreException failure = asStoreFailure(thrown);
    if (!operation.equals(CHECK)) {
      failures.warn(() -> "Store call '" + operation + "' failed: " + failure.getMessage());
    }
    events.tell(listener -> listener.storeFailed(operation, failure));
    return failure;
  }

  @Override
  public String toString() {
    return store.toString();
  }
}
