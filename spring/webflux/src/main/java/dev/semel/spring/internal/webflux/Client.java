package dev.semel.spring.internal.webflux;

import java.time.Duration;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/** The connection of a request. The work for it goes on after it has hung up. */
final class Client {
  private static final Logger log = LoggerFactory.getLogger(Client.class);

  /** Disposed at the hang-up. What is added after that is disposed at once. */
  private final Disposable.Composite atHangUp = Disposables.composite();

  private final Context context;

  private Client(Context context) {
    this.context = context;
  }

  /** Subscribes to the work apart from the server, whose cancel then only marks the client gone. */
  static Mono<Void> outlivedBy(Function<Client, Mono<Void>> work) {
    return Mono.create(
        server -> {
          var client = new Client(Context.of(server.contextView()));
          server.onCancel(client.atHangUp);
          work.apply(client)
              .subscribe(
                  null, failure -> client.tell(server, failure), server::success, client.context);
        });
  }

  /** The Reactor context that the filters in front have made. */
  Context context() {
    return context;
  }

  boolean isGone() {
    return atHangUp.isDisposed();
  }

  /** A read or a write, which ends empty at a hang-up and does not begin after one. */
  <T> Mono<T> whileThere(Supplier<Mono<T>> transfer) {
    return Mono.create(
        sink -> {
          var stoppable = new Stoppable<>(sink);
          if (atHangUp.add(stoppable)) {
            transfer.get().subscribe(stoppable);
          }
        });
  }

  /**
   * Work that goes on for a while after a hang-up, and then ends empty.
   *
   * @param nanosLeft asked at the hang-up
   * @param onOverdue called before the work is cancelled
   */
  <T> Mono<T> withGrace(Mono<T> work, LongSupplier nanosLeft, Runnable onOverdue) {
    return Mono.create(
        sink -> {
          var stoppable = new Stoppable<>(sink);
          Disposable.Swap timer = Disposables.swap();
          sink.onDispose(timer);
          atHangUp.add(
              () ->
                  timer.update(
                      Mono.delay(Duration.ofNanos(Math.max(0, nanosLeft.getAsLong())))
                          .subscribe(
                              tick -> {
                                onOverdue.run();
                                stoppable.dispose();
                              })));
          work.subscribe(stoppable);
        });
  }

  private void tell(MonoSink<Void> server, Throwable failure) {
    if (isGone()) {
      log.debug("A request failed after its client had hung up", failure);
    } else {
      server.error(failure);
    }
  }

  /**
   * Passes a result on, unless it is disposed first. It does what {@code takeUntilOther} would,
   * with one subscriber in place of four.
   */
  private static final class Stoppable<T> extends BaseSubscriber<T> {
    private final MonoSink<T> sink;
    private final Context context;
    private @Nullable T value;

    Stoppable(MonoSink<T> sink) {
      this.sink = sink;
      context = Context.of(sink.contextView());
      sink.onCancel(this::cancel);
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void dispose() {
      cancel();
      sink.success();
    }

    @Override
    protected void hookOnNext(T next) {
      value = next;
    }

    @Override
    protected void hookOnComplete() {
      sink.success(value);
    }

    @Override
    protected void hookOnError(Throwable failure) {
      sink.error(failure);
    }
  }
}
