package dev.semel.spring.internal;

import dev.semel.internal.transaction.SqlStates;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** The exceptions by which Spring, JPA and Hibernate say that a version has changed. */
public final class OptimisticFailures {
  public static final List<Class<? extends Throwable>> TYPES =
      Stream.of(
              "org.springframework.dao.OptimisticLockingFailureException",
              "jakarta.persistence.OptimisticLockException",
              "org.hibernate.StaleStateException")
          .filter(ClassPath::has)
          .<Class<? extends Throwable>>map(
              name ->
                  ClassUtils.resolveClassName(name, OptimisticFailures.class.getClassLoader())
                      .asSubclass(Throwable.class))
          .toList();

  private OptimisticFailures() {}

  public static boolean isAmongCausesOf(Throwable failure) {
    return SqlStates.causes(failure)
        .anyMatch(cause -> TYPES.stream().anyMatch(type -> type.isInstance(cause)));
  }
}
