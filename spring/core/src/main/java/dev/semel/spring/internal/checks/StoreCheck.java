package dev.semel.spring.internal.checks;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.Locked;
import dev.semel.spring.RunOnce;
import dev.semel.spring.internal.settings.StarterSettings;
import dev.semel.spring.internal.store.NoStore;
import java.lang.annotation.Annotation;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/**
 * Stops the start-up of an application that guards something and has named no store. A use that
 * cannot be seen from here, such as a bean that is looked up later, meets {@link NoStore}.
 *
 * @param servesRequests false if there is no web server, so that paths guard nothing
 */
record StoreCheck(ConfigurableListableBeanFactory beans, Config config, boolean servesRequests) {

  /** Call this once all beans are there. */
  void run() {
    if (beans.getSingleton("semelStore") instanceof NoStore none) {
      // With the guard off, only the locks are left.
      Stream.concat(config.get(StarterSettings.ENABLED) ? guards() : Stream.empty(), locks())
          .findFirst()
          .ifPresent(
              use -> {
                throw new SettingException("A store is needed for " + use + ". " + none.cure());
              });
    }
  }

  private Stream<String> guards() {
    boolean hasPaths =
        Stream.concat(Stream.of(config), config.routes().values().stream())
            .anyMatch(route -> !route.get(Settings.PATHS).isEmpty());
    return Stream.of(
            Optional.of("the guarded paths").filter(any -> hasPaths && servesRequests).stream(),
            beans.getBeanProvider(GuardedHandlers.class).stream()
                .flatMap(handlers -> handlers.all().stream())
                .map(handler -> ClassUtils.getQualifiedMethodName(handler.method())),
            methodsWith(RunOnce.class),
            usersOf("semel"))
        .flatMap(uses -> uses);
  }

  /** With a provider of its own, the table of locks does not ask for the store. */
  private Stream<String> locks() {
    Stream<String> ofStore = Stream.concat(usersOf("semelStore"), usersOf("semelEditLocks"));
    return !beans.containsBean("semelLocks") || hasLockProvider()
        ? ofStore
        : Stream.of(ofStore, methodsWith(Locked.class), usersOf("semelLocks")).flatMap(all -> all);
  }

  private boolean hasLockProvider() {
    Class<?> provider =
        ClassUtils.resolveClassName(
            "dev.semel.concurrency.LockProvider", StoreCheck.class.getClassLoader());
    return beans.getBeanNamesForType(provider, true, false).length > 0;
  }

  /** The application's beans that were given one of Semel's. */
  private Stream<String> usersOf(String bean) {
    return Stream.of(beans.getDependentBeans(bean))
        .filter(user -> !user.startsWith("semel") && !user.startsWith("dev.semel.spring.internal."))
        .map(user -> "the bean " + user);
  }

  private Stream<String> methodsWith(Class<? extends Annotation> annotation) {
    return Stream.of(beans.getBeanDefinitionNames())
        .flatMap(name -> Stream.ofNullable(beans.getType(name, false)))
        .map(ClassUtils::getUserClass)
        .filter(type -> !type.getName().startsWith("org.springframework."))
        .filter(type -> AnnotationUtils.isCandidateClass(type, annotation))
        .flatMap(type -> AnnotationCheck.methodsOf(type).stream())
        .filter(method -> AnnotatedElementUtils.hasAnnotation(method, annotation))
        .map(ClassUtils::getQualifiedMethodName);
  }
}
