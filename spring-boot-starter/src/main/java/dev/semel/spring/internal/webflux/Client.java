package dev.semel.spring.internal.webflux;

import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

/** The connection of a request. The work for it goes on after it has hung up. */
final class Client {
  private static final Logger log = LoggerFactory.getLogger(Client.class);

  private final Sinks.Empty<Void> hangUp = Sinks.empty();
  private volatile boolean gone;

  private Client() {}

  /** Subscribes to the work apart from the server, whose cancel then only marks the client gone. */
  static Mono<Void> outlivedBy(Function<Client, Mono<Void>> work) {
    return Mono.create(
        server -> {
          var client = new Client();
          server.onCancel(client::leave);
          Mono.defer(() -> work.apply(client))
              .subscribe(
                  null,
                  failure -> client.tell(server, failure),
                  server::success,
                  Context.of(server.contextView()));
        });
  }

  boolean isGone() {
    return gone;
  }

  /** Completes when the client hangs up, and never otherwise. */
  Mono<Void> hangUp() {
    return hangUp.asMono();
  }

  /** A read or a write, which ends empty at a hang-up and does not begin after one. */
  <T> Mono<T> whileThere(Supplier<Mono<T>> transfer) {
    return Mono.defer(() -> gone ? Mono.empty() : transfer.get().takeUntilOther(hangUp()));
  }

  private void leave() {
    gone = true;
    hangUp.tryEmitEmpty();
  }

  private void tell(MonoSink<Void> server, Throwable failure) {
    if (gone) {
      log.debug("A request failed after its client had hung up", failure);
    } else {
      server.error(failure);
    }
  }
}
