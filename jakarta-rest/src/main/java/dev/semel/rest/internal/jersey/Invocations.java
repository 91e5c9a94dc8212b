package dev.semel.rest.internal.jersey;

import dev.semel.rest.internal.GuardedRun;
import dev.semel.rest.internal.Passage;
import jakarta.ws.rs.container.AsyncResponse;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.glassfish.jersey.internal.inject.InjectionManager;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.model.Invocable;
import org.glassfish.jersey.server.spi.internal.ResourceMethodInvocationHandlerProvider;
import org.jspecify.annotations.Nullable;

/** Makes Jersey's call of each resource method, which comes after its parameters are validated. */
final class Invocations implements ResourceMethodInvocationHandlerProvider {
  private final Set<Method> watched = ConcurrentHashMap.newKeySet();
  private final InjectionManager injections;

  Invocations(InjectionManager injections) {
    this.injections = injections;
  }

  /** False if Jersey has preferred another provider for this method. */
  boolean watches(Invocable method) {
    return watched.contains(method.getHandlingMethod());
  }

  @Override
  public InvocationHandler create(Invocable invocable) {
    InvocationHandler next = handlerOfApplication(invocable);
    watched.add(invocable.getHandlingMethod());
    return (target, method, arguments) -> {
      GuardedRun run = Passage.runOf(injections.getInstance(ContainerRequest.class));
      if (run == null) {
        return next.invoke(target, method, arguments);
      }
      run.prepare(arguments);
      return run.invoke(
          () -> call(next, target, method, arguments),
          Stream.of(arguments).anyMatch(AsyncResponse.class::isInstance));
    };
  }

  /** Jersey uses only the first provider that has a handler, so the others are asked here. */
  private InvocationHandler handlerOfApplication(Invocable invocable) {
    return injections
        .<ResourceMethodInvocationHandlerProvider>getAllInstances(
            ResourceMethodInvocationHandlerProvider.class)
        .stream()
        .filter(provider -> !(provider instanceof Invocations))
        .map(provider -> provider.create(invocable))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse((target, method, arguments) -> method.invoke(target, arguments));
  }

  private static @Nullable Object call(
      InvocationHandler handler, Object target, Method method, Object[] arguments)
      throws Exception {
    try {
      return handler.invoke(target, method, arguments);
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable neither) {
      throw new InvocationTargetException(neither);
    }
  }
}
