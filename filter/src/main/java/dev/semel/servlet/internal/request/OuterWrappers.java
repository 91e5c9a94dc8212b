package dev.semel.servlet.internal.request;

import dev.semel.servlet.internal.container.Containers;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The wrappers that the application's filters have put around a request, from the outside in. */
record OuterWrappers(List<ServletRequestWrapper> wrappers) {
  private enum Trait {
    OWN_STREAM,
    OWN_READER,
    OWN_PARAMETERS,
    KEEPS_REQUEST
  }

  private static final ClassValue<Set<Trait>> TRAITS =
      new ClassValue<>() {
        @Override
        protected Set<Trait> computeValue(Class<?> wrapper) {
          Set<Trait> traits = EnumSet.noneOf(Trait.class);
          for (Class<?> type = wrapper;
              !type.getName().startsWith("jakarta.servlet.");
              type = type.getSuperclass()) {
            for (var method : type.getDeclaredMethods()) {
              switch (method.getName()) {
                case "getInputStream" -> traits.add(Trait.OWN_STREAM);
                case "getReader" -> traits.add(Trait.OWN_READER);
                case "getParameter", "getParameterValues", "getParameterMap", "getParameterNames" ->
                    traits.add(Trait.OWN_PARAMETERS);
                default -> {}
              }
            }
            if (Stream.of(type.getDeclaredFields())
                .anyMatch(field -> ServletRequest.class.isAssignableFrom(field.getType()))) {
              traits.add(Trait.KEEPS_REQUEST);
            }
          }
          return traits;
        }
      };

  static OuterWrappers of(ServletRequest request) {
    List<ServletRequestWrapper> wrappers = new ArrayList<>();
    for (ServletRequest next = request;
        next instanceof ServletRequestWrapper wrapper && !Containers.isContainers(wrapper);
        next = wrapper.getRequest()) {
      wrappers.add(wrapper);
    }
    return new OuterWrappers(wrappers);
  }

  ServletRequestWrapper innermost() {
    return wrappers.get(wrappers.size() - 1);
  }

  boolean mayChangeStream() {
    return wrappers.stream().anyMatch(wrapper -> has(wrapper, Trait.OWN_STREAM));
  }

  /** Whether one of them makes a reader that need not be a reader of its stream. */
  boolean haveOwnReader() {
    return wrappers.stream()
        .anyMatch(wrapper -> has(wrapper, Trait.OWN_READER) && !has(wrapper, Trait.OWN_STREAM));
  }

  /** Whether the innermost may ask the container for parameters directly, through a field. */
  boolean mayBypassForParameters() {
    return has(innermost(), Trait.OWN_PARAMETERS) && has(innermost(), Trait.KEEPS_REQUEST);
  }

  private static boolean has(ServletRequestWrapper wrapper, Trait trait) {
    return TRAITS.get(wrapper.getClass()).contains(trait);
  }
}
