package dev.semel.spring.internal.web;

import dev.semel.internal.transaction.SqlStates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Names Spring Security's checks without loading its classes. */
final class MethodSecurity {
  /** The interceptors that {@code @EnableMethodSecurity} runs before a method. */
  static final List<String> BEANS =
      List.of(
          "preAuthorizeAuthorizationMethodInterceptor",
          "securedAuthorizationMethodInterceptor",
          "jsr250AuthorizationMethodInterceptor");

  private static final Set<String> DENIALS =
      Set.of(
          "org.springframework.security.access.AccessDeniedException",
          "org.springframework.security.core.AuthenticationException");

  private MethodSecurity() {}

  /** Not if it comes from a check after a method, which has then done its work. */
  static boolean isDenial(Throwable failure) {
    return SqlStates.causes(failure)
        .filter(
            cause ->
                Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
                    .anyMatch(type -> DENIALS.contains(type.getName())))
        .anyMatch(
            denial ->
                Stream.of(denial.getStackTrace())
                    .noneMatch(
                        frame ->
                            frame
                                    .getClassName()
                                    .endsWith(".AuthorizationManagerAfterMethodInterceptor")
                                && frame.getMethodName().equals("attemptAuthorization")));
  }
}
