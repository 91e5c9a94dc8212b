package dev.semel.rest.internal.quarkus;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.DuplicateAnswer;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Handler;
import dev.semel.rest.internal.Passage;
import dev.semel.rest.internal.Wire;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jspecify.annotations.Nullable;

/** The filter next to a resource method: the last to see a request, and the first its response. */
final class InnerFilter implements ContainerRequestFilter, ContainerResponseFilter {
  private final QuarkusFrontEnd frontEnd;
  private final Handler handler;
  private final boolean watched;

  InnerFilter(QuarkusFrontEnd frontEnd, Handler handler, boolean watched) {
    this.frontEnd = frontEnd;
    this.handler = handler;
    this.watched = watched;
  }

  @Override
  public void filter(ContainerRequestContext request) throws IOException {
    Chain chain = Chain.of(request);
    ResteasyReactiveRequestContext context = chain.context();
    Route route = frontEnd.guard().routeOf(handler, request, () -> wireOf(context));
    if (route == null) {
      return;
    }
    // This takes the place of Quarkus's own, which would drop the response before it is recorded.
    context.serverResponse().addCloseHandler(() -> {});
    if (chain.movesToWorker()) {
      return;
    }
    context.registerCompletionCallback(thrown -> completed(Passage.of(request), thrown));
    Passage passage = frontEnd.guard().admit(route, request, wireOf(context));
    GuardedRun run = passage.run();
    StoredResponse answer = passage.answer();
    if (run != null) {
      UnmappedException.watchFor(context, QuarkusExchange.attachTo(context, passage, handler));
      chain.outliveHangUps();
      // An instance that exists already has come from a locator, and need not be a CDI bean.
      if (watched && context.getEndpointInstance() == null) {
        run.watchEntry();
      }
    } else if (answer != null) {
      Response placeholder = QuarkusExchange.attachTo(context, passage, handler).placeholder();
      if (!chain.hasLateChecks()
          || answer.headers().stream()
              .noneMatch(header -> header.name().equals(DuplicateAnswer.REPLAY_HEADER))) {
        request.abortWith(placeholder);
        return;
      }
      // Quarkus goes on with its checks, and does not call a method whose result is there.
      context.setResult(placeholder);
    }
    if (handler.onEventLoop()) {
      chain.returnToEventLoop();
    }
  }

  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response) {
    QuarkusExchange exchange = QuarkusExchange.of(Chain.of(request).context());
    if (exchange != null) {
      exchange.responded(response);
    }
  }

  /** Ends a run that nothing else has ended, as when a response filter has failed. */
  private static void completed(@Nullable Passage passage, @Nullable Throwable thrown) {
    if (passage == null) {
      return;
    }
    GuardedRun run = passage.run();
    Chain.offEventLoop(
        () -> {
          try (passage) {
            if (run != null && thrown != null) {
              var unused = run.escaped(thrown);
            } else if (run != null) {
              run.cutOff();
            }
          }
        });
  }

  private static Wire wireOf(ResteasyReactiveRequestContext context) {
    HttpServerRequest request = context.serverRequest().unwrap(HttpServerRequest.class);
    HostAndPort authority = request.authority();
    SocketAddress remote = request.remoteAddress();
    return new Wire(
        request.path(),
        request.query(),
        context.getDeployment().getPrefix(),
        authority == null ? "" : authority.host(),
        remote == null
            ? ""
            : requireNonNullElse(remote.hostAddress(), String.valueOf(remote.host())),
        null);
  }
}
