package dev.semel.rest.internal.quarkus;

import dev.semel.internal.settings.PathPattern;
import dev.semel.rest.internal.Handler;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.MediaType;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveResourceInfo;
import org.jspecify.annotations.Nullable;

/** Describes the resource methods of Quarkus REST. */
final class QuarkusHandlers {
  /** Quarkus writes these straight to the connection, or calls their methods in another way. */
  private static final Set<String> UNRECORDABLE =
      Set.of(
          "java.util.concurrent.Flow$Publisher",
          "org.reactivestreams.Publisher",
          "jakarta.ws.rs.sse.SseEventSink",
          "io.vertx.core.file.AsyncFile",
          "io.vertx.mutiny.core.file.AsyncFile",
          "kotlin.coroutines.Continuation",
          "kotlinx.coroutines.flow.Flow");

  private static final Pattern NOT_OF_BODY =
      Pattern.compile("(Rest)?(Path|Query|Header|Cookie|Matrix)(Param)?|Context|Suspended");

  private QuarkusHandlers() {}

  static Handler describe(ResourceInfo info) {
    Class<?> type = info.getResourceClass();
    Method method = info.getResourceMethod();
    String verb =
        Handler.annotationsOf(type, method)
            .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
            .filter(Objects::nonNull)
            .map(HttpMethod::value)
            .findFirst()
            .orElse(null);
    String below = Handler.find(Path.class, type, method).map(Path::value).orElse("");
    String template =
        Handler.find(Path.class, type)
            .map(root -> "/" + String.join("/", PathPattern.split(root.value() + "/" + below)))
            .orElse(null);
    return new Handler(
        type,
        method,
        verb,
        template,
        obstacleOf(type, method),
        ((ResteasyReactiveResourceInfo) info).isNonBlocking);
  }

  private static @Nullable String obstacleOf(Class<?> resource, Method method) {
    if (Handler.find(Produces.class, resource, method).stream()
        .flatMap(produces -> Stream.of(produces.value()))
        .anyMatch(MediaType.SERVER_SENT_EVENTS::equals)) {
      return "Quarkus sends its events where they cannot be recorded";
    }
    if (method.getReturnType() == void.class
        && takes(method, "RoutingContext|HttpServerResponse")) {
      return "it returns nothing and is given Vert.x's response, and what it writes there cannot be"
          + " recorded. It must return a Response";
    }
    if (takes(method, "RoutingContext|HttpServerRequest")
        && Stream.of(method.getParameters()).noneMatch(QuarkusHandlers::mayBeBody)) {
      return "it may read its body from Vert.x's request, which is empty by then. It must take the"
          + " body as a parameter, such as an InputStream";
    }
    return Stream.concat(Stream.of(method.getReturnType()), Stream.of(method.getParameterTypes()))
        .filter(
            type -> Handler.hierarchyOf(type).map(Class::getName).anyMatch(UNRECORDABLE::contains))
        .map(
            type ->
                "a response by "
                    + type.getSimpleName()
                    + " cannot be recorded, as a StreamingOutput or a Uni can")
        .findFirst()
        .orElse(null);
  }

  private static boolean takes(Method method, String vertxTypes) {
    return Stream.of(method.getParameterTypes())
        .anyMatch(type -> type.getName().matches("io\\.vertx\\..*\\.(" + vertxTypes + ")"));
  }

  private static boolean mayBeBody(Parameter parameter) {
    return !parameter.getType().getName().matches("io\\.vertx\\..*(Context|Request|Response)")
        && Stream.of(parameter.getAnnotations())
            .map(annotation -> annotation.annotationType().getSimpleName())
            .noneMatch(NOT_OF_BODY.asMatchPredicate());
  }
}
