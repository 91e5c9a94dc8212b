package dev.semel.spring.internal;

import java.util.List;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.type.AnnotationMetadata;

/**
 * A module that adds to the auto-configuration, and names itself in {@code spring.factories}. So
 * whoever imports or excludes {@code SemelAutoConfiguration} does the same to every module.
 */
public interface Stack {
  List<Class<?>> configurations();

  /** Imports those of all modules on the class path. */
  final class Selector implements ImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata importing) {
      return SpringFactoriesLoader.loadFactories(Stack.class, Stack.class.getClassLoader()).stream()
          .flatMap(stack -> stack.configurations().stream())
          .map(Class::getName)
          .toArray(String[]::new);
    }
  }
}
