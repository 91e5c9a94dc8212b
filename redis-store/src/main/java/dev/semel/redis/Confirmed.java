package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A write that counts only once the replicas have it. */
final class Confirmed<T> implements Request<T> {
  private final Request<T> request;
  private final Keepers.Write write;
  private final Predicate<T> wrote;
  private final @Nullable Request<Optional<T>> reading;
  private volatile boolean written;
  private volatile boolean waiting;

  /**
   * Sends nothing yet.
   *
   * @param wrote whether an answer means that the write was made, by this call or an earlier copy
   * @param reading for a write that is better left out than left unconfirmed: what may answer in
   *     its place while the servers would not keep it
   */
  Confirmed(
      Request<T> request,
      Keepers.Write write,
      Predicate<T> wrote,
      @Nullable Request<Optional<T>> reading) {
    this.request = request;
    this.write = write;
    this.wrote = wrote;
    this.reading = reading;
  }

  @Override
  public CompletionStage<T> sendOn(Connection connection, Future<?> caller) {
    Keepers keepers = connection.keepers();
    CompletionStage<T> reply =
        reading == null || keepers.keepUp(write.key())
            ? request.sendOn(connection, caller)
            : reading
                .sendOn(connection, caller)
                .thenCompose(
                    found ->
                        found.isPresent()
                            ? completedFuture(found.get())
                            : writeIfAdmitted(connection, keepers, caller));
    return reply.thenCompose(
        answer -> {
          if (!wrote.test(answer)) {
            return completedFuture(answer);
          }
          written = true;
          return keepers.mustConfirm(write.key())
              ? waitFor(keepers.confirm(write, caller)).thenApply(confirmed -> answer)
              : completedFuture(answer);
        });
  }

  @Override
  public boolean hasWritten() {
    return written;
  }

  @Override
  public boolean waitsForReplicas() {
    return waiting;
  }

  private CompletionStage<T> writeIfAdmitted(
      Connection connection, Keepers keepers, Future<?> caller) {
    return waitFor(keepers.admit(write.key()))
        .thenCompose(
            admitted ->
                caller.isDone()
                    ? failedFuture(Failures.nobodyWaits())
                    : request.sendOn(connection, caller));
  }

  private CompletionStage<Boolean> waitFor(CompletionStage<?> replicas) {
    waiting = true;
    return replicas.handle(
        (done, failure) -> {
          waiting = false;
          if (failure != null) {
            throw Unconfirmed.of(failure);
          }
          return true;
        });
  }
}
