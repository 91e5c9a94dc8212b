package dev.semel.spring.internal.webmvc;

import dev.semel.internal.http.Route;
import dev.semel.servlet.Problem;
import dev.semel.servlet.internal.Framework;
import dev.semel.spring.internal.web.DeclaredRoutes;
import dev.semel.spring.internal.web.Failures;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** What Spring MVC knows of a request. */
record MvcFramework(
    DeclaredRoutes routes,
    Handlers controllers,
    Dispatchers dispatchers,
    CorsAnswers cors,
    Consumer<HttpServletRequest> replayCheck,
    boolean hasCodeBeforeHandlers)
    implements Framework {
  @Override
  public Collection<Route> declaredRoutes() {
    return routes.all();
  }

  @Override
  public @Nullable Route declaredRoute(HttpServletRequest request) {
    Handlers.Match match = routes.covers(request.getMethod()) ? controllers.find(request) : null;
    HandlerMethod handler = match == null ? null : match.handler();
    Route route = handler == null ? null : routes.of(handler, request.getMethod());
    if (match != null && route != null) {
      match.rememberIn(request);
    }
    return route;
  }

  @Override
  public boolean readsParts(HttpServletRequest request) {
    return dispatchers.readParts(request);
  }

  @Override
  public boolean leavesUploadRaw(HttpServletRequest request) {
    return dispatchers.leaveUploadRaw(request);
  }

  @Override
  public boolean controlsTransactionBounds(HttpServletRequest request) {
    return dispatchers.take(request);
  }

  @Override
  public boolean runsCodeBeforeTransaction() {
    return hasCodeBeforeHandlers;
  }

  @Override
  public void authorizeReplay(HttpServletRequest request) {
    replayCheck.accept(request);
  }

  @Override
  public Cors applyCors(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    return dispatchers.take(request) ? cors.apply(request, response) : Cors.NOT_CONFIGURED;
  }

  @Override
  public boolean isDenial(Throwable failure) {
    return Failures.isDenial(failure);
  }

  @Override
  public boolean takesForHangUp(Throwable failure) {
    return Failures.isTakenForHangUp(failure);
  }

  @Override
  public @Nullable Problem explain(Throwable commitFailure, HttpServletRequest request) {
    return ConflictResolver.problemOf(commitFailure, request);
  }
}
