package dev.semel.spring.internal.methods;

import dev.semel.internal.settings.SettingException;
import dev.semel.spring.internal.ClassPath;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;

/** Finds the annotations that a resumable method must not have. */
final class RivalAdvice {
  /**
   * These would call the method again, or on another thread, within one try. They go by name, as
   * several libraries have them.
   */
  private static final Set<String> REPEATING = Set.of("Async", "Retryable", "RetryOnConflict");

  private RivalAdvice() {}

  static void requireNone(Method method, Class<?> type) {
    Stream.of(method, type)
        .flatMap(
            element ->
                MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                    .stream())
        .map(annotation -> annotation.getType().getSimpleName())
        .filter(REPEATING::contains)
        .findFirst()
        .ifPresent(
            name -> {
              throw new SettingException(
                  "with 'resume' Semel itself runs the method again, which @"
                      + name
                      + " would disturb. Move that to a method which calls this one, or which a"
                      + " step calls.");
            });
    if (ClassPath.has("org.springframework.transaction.TransactionDefinition")
        && isTransactional(method, type)) {
      throw new SettingException(
          "with 'resume' each step commits by itself, so the method cannot be @Transactional. Make"
              + " its writes inTransaction steps. If the annotation is on the class, give the"
              + " method the propagation NOT_SUPPORTED.");
    }
  }

  private static boolean isTransactional(Method method, Class<?> type) {
    var declared =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    return declared != null
        && switch (declared.getPropagationBehavior()) {
          case TransactionDefinition.PROPAGATION_SUPPORTS,
              TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
              TransactionDefinition.PROPAGATION_NEVER ->
              false;
          default -> true;
        };
  }
}
