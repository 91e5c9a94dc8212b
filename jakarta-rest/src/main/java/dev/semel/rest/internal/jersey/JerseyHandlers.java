package dev.semel.rest.internal.jersey;

import dev.semel.internal.settings.PathPattern;
import dev.semel.rest.internal.Handler;
import jakarta.ws.rs.BeanParam;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.glassfish.jersey.model.Parameter;
import org.glassfish.jersey.server.model.Invocable;
import org.glassfish.jersey.server.model.Resource;
import org.glassfish.jersey.server.model.ResourceMethod;
import org.glassfish.jersey.server.model.ResourceModel;
import org.jspecify.annotations.Nullable;

/** Describes the methods of Jersey's resource model. */
final class JerseyHandlers {
  private final Map<Place, Handler> known = new ConcurrentHashMap<>();

  /** Jersey may build a sub-resource's model anew for each request, so its objects are no keys. */
  private record Place(Class<?> type, Method method, String verb) {
    static Place of(ResourceMethod method) {
      Invocable call = method.getInvocable();
      return new Place(
          call.getHandler().getHandlerClass(),
          call.getDefinitionMethod(),
          String.valueOf(method.getHttpMethod()));
    }
  }

  /** All that are known at start-up. Those behind a locator are not. */
  List<Handler> readAll(ResourceModel model) {
    List<Handler> all = new ArrayList<>();
    model.getRootResources().forEach(root -> read(root, "", all));
    return all;
  }

  Handler of(ResourceMethod method) {
    return known.computeIfAbsent(Place.of(method), place -> describe(method, null));
  }

  private void read(Resource resource, String above, List<Handler> all) {
    String template = "/" + String.join("/", PathPattern.split(above + "/" + resource.getPath()));
    for (ResourceMethod method : resource.getAllMethods()) {
      // Jersey adds OPTIONS and its WADL by itself.
      if (!method.isExtended()) {
        Handler handler = describe(method, template);
        known.put(Place.of(method), handler);
        all.add(handler);
      }
    }
    resource.getChildResources().forEach(child -> read(child, template, all));
  }

  private static Handler describe(ResourceMethod method, @Nullable String template) {
    Place place = Place.of(method);
    return new Handler(
        place.type(),
        place.method(),
        method.getHttpMethod(),
        template,
        obstacleOf(place, method),
        false);
  }

  private static @Nullable String obstacleOf(Place place, ResourceMethod method) {
    if (isGiven(place, "ServletResponse")) {
      return "it is given the servlet's response, and what it writes there cannot be recorded";
    }
    if (isGiven(place, "ServletRequest")
        && method.getInvocable().getParameters().stream().noneMatch(JerseyHandlers::isBody)) {
      return "it may read its body from the servlet's request, which is empty by then. It must take"
          + " the body as a parameter, such as an InputStream";
    }
    return null;
  }

  /** It may come in a bean parameter, and through a provider. */
  private static boolean isGiven(Place place, String servletType) {
    Stream<Class<?>> beans =
        Stream.of(place.method().getParameters())
            .filter(parameter -> parameter.isAnnotationPresent(BeanParam.class))
            .map(parameter -> parameter.getType());
    return Stream.concat(
            Stream.of(place.method().getGenericParameterTypes()),
            Stream.concat(Stream.of(place.type()), beans)
                .flatMap(Handler::hierarchyOf)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .map(Field::getGenericType))
        .anyMatch(
            type ->
                type.getTypeName().matches("(.*<)?jakarta\\.servlet\\..*" + servletType + ">?"));
  }

  private static boolean isBody(Parameter parameter) {
    return Set.of(Parameter.Source.ENTITY, Parameter.Source.FORM, Parameter.Source.BEAN_PARAM)
            .contains(parameter.getSource())
        || Stream.of(parameter.getAnnotations())
            .anyMatch(
                annotation -> annotation.annotationType().getSimpleName().equals("FormDataParam"));
  }
}
