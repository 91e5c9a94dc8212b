package dev.semel.rest.internal.quarkus;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.handlers.ExceptionHandler;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/**
 * Ends a run whose exception nothing maps, before Quarkus sends its error page. That page meets no
 * filter, so this takes the place of the stage that asks the mappers.
 */
final class UnmappedException implements ServerRestHandler {
  private final QuarkusExchange exchange;
  private volatile @Nullable Throwable escaped;

  private UnmappedException(QuarkusExchange exchange) {
    this.exchange = exchange;
  }

  static void watchFor(ResteasyReactiveRequestContext context, QuarkusExchange exchange) {
    context.setAbortHandlerChain(
        Stream.of(context.getAbortHandlerChain())
            .map(
                stage ->
                    stage instanceof ExceptionHandler ? new UnmappedException(exchange) : stage)
            .toArray(ServerRestHandler[]::new));
  }

  @Override
  public void handle(ResteasyReactiveRequestContext context) throws Exception {
    Throwable thrown = escaped;
    if (thrown == null) {
      try {
        context.mapExceptionIfPresent();
        return;
      } catch (Exception | Error e) {
        thrown = e;
        escaped = e;
      }
    }
    if (new Chain(context).movesToWorker() || exchange.answersInPlaceOf(thrown)) {
      return;
    }
    // Quarkus logs an IOException only if its own code is near the top of the stack, which Semel's
    // interceptors prevent.
    context.handleUnmappedException(
        thrown instanceof IOException io ? new UncheckedIOException(io) : thrown);
  }
}
