package dev.semel.rest.internal.quarkus;

import dev.semel.rest.internal.Handler;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableBean;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.build.compatible.spi.Parameters;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticBeanCreator;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;

/** The resource methods to which the build has bound {@link HandlerEntry}. */
public final class WatchedMethods {
  static final String PARAMETER = "methods";

  private final Set<String> names;

  /** Makes the bean from the list that {@link WatchExtension} has left. */
  public static final class Creator implements SyntheticBeanCreator<WatchedMethods> {
    @Override
    public WatchedMethods create(Instance<Object> lookup, Parameters parameters) {
      return new WatchedMethods(Set.of(parameters.get(PARAMETER, String[].class)));
    }
  }

  private WatchedMethods(Set<String> names) {
    this.names = names;
  }

  static String nameOf(String type, String method) {
    return type + "#" + method;
  }

  /** True only if every call of it is sure to be intercepted. One on a produced bean is not. */
  boolean includes(Handler handler) {
    Method method = handler.method();
    Set<Bean<?>> beans =
        Arc.container().beanManager().getBeans(handler.type(), Any.Literal.INSTANCE);
    return names.contains(nameOf(handler.type().getName(), method.getName()))
        && (method.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) == 0
        && !method.getDeclaringClass().isInterface()
        && !beans.isEmpty()
        && beans.stream()
            .allMatch(
                bean ->
                    ((InjectableBean<?>) bean).getKind() == InjectableBean.Kind.CLASS
                        && bean.getBeanClass() == handler.type());
  }
}
