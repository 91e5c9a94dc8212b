package dev.semel.spring.internal.web;

import dev.semel.servlet.Problem;
import dev.semel.servlet.internal.Framework;
import dev.semel.servlet.internal.Route;
import jakarta.servlet.http.HttpServletRequest;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What Spring MVC knows of a request. */
record MvcFramework(DeclaredRoutes routes, Consumer<HttpServletRequest> replayCheck)
    implements Framework {
  boolean declaresRoutes() {
    return !routes.isEmpty();
  }

  @Override
  public @Nullable Route declaredRoute(HttpServletRequest request) {
    return routes.find(request);
  }

  @Override
  public void authorizeReplay(HttpServletRequest request) {
    replayCheck.accept(request);
  }

  @Override
  public boolean handlerThrew(HttpServletRequest request) {
    return ThrowWatch.hasSeen(request);
  }

  @Override
  public boolean isDenial(Throwable failure) {
    return MethodSecurity.isDenial(failure);
  }

  @Override
  public @Nullable Problem explain(Throwable commitFailure, HttpServletRequest request) {
    return ConflictResolver.problemOf(commitFailure, request);
  }
}
