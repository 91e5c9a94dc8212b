package dev.semel.rest.internal.quarkus;

import jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension;
import jakarta.enterprise.inject.build.compatible.spi.ClassConfig;
import jakarta.enterprise.inject.build.compatible.spi.Enhancement;
import jakarta.enterprise.inject.build.compatible.spi.MethodConfig;
import jakarta.enterprise.inject.build.compatible.spi.Synthesis;
import jakarta.enterprise.inject.build.compatible.spi.SyntheticComponents;
import jakarta.enterprise.lang.model.declarations.ClassInfo;
import jakarta.enterprise.lang.model.declarations.MethodInfo;
import jakarta.inject.Singleton;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts {@link Watched} on the resource methods that write, while Quarkus builds an application. */
public final class WatchExtension implements BuildCompatibleExtension {
  private final Set<String> watched = new TreeSet<>();
  private final boolean onQuarkus =
      WatchExtension.class.getClassLoader().getResource("io/quarkus/arc/Arc.class") != null;

  @Enhancement(types = Object.class, withSubtypes = true)
  public void bind(ClassConfig type) {
    if (!onQuarkus
        || type.info().name().startsWith("dev.semel.rest.")
        || !type.info().isPlainClass()
        || type.info().isAbstract()
        || !isResource(type.info())) {
      return;
    }
    // The annotation may stand on the method of an interface, which has the same name.
    Set<String> writes =
        type.info().methods().stream()
            .filter(WatchExtension::isWrite)
            .map(MethodInfo::name)
            .collect(Collectors.toSet());
    for (MethodConfig method : type.methods()) {
      MethodInfo info = method.info();
      if (writes.contains(info.name())
          && Modifier.isPublic(info.modifiers())
          && !info.isStatic()
          && !info.isFinal()
          && !info.declaringClass().isInterface()) {
        if (!info.hasAnnotation(Watched.class)) {
          method.addAnnotation(Watched.class);
        }
        watched.add(WatchedMethods.nameOf(type.info().name(), info.name()));
      }
    }
  }

  @Synthesis
  public void publish(SyntheticComponents components) {
    if (onQuarkus) {
      components
          .addBean(WatchedMethods.class)
          .type(WatchedMethods.class)
          .scope(Singleton.class)
          .withParam(WatchedMethods.PARAMETER, watched.toArray(String[]::new))
          .createWith(WatchedMethods.Creator.class);
    }
  }

  private static boolean isResource(@Nullable ClassInfo type) {
    if (type == null) {
      return false;
    }
    try {
      return type.hasAnnotation(Path.class)
          || isResource(type.superClassDeclaration())
          || type.superInterfacesDeclarations().stream().anyMatch(WatchExtension::isResource);
    } catch (RuntimeException supertypeIsMissing) {
      // Such a class cannot be loaded. And a method that is not watched always counts as begun.
      return false;
    }
  }

  private static boolean isWrite(MethodInfo method) {
    return Stream.of(POST.class, PUT.class, PATCH.class, DELETE.class)
        .anyMatch(method::hasAnnotation);
  }
}
