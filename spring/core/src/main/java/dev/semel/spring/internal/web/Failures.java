package dev.semel.spring.internal.web;

import dev.semel.internal.transaction.SqlStates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.util.DisconnectedClientHelper;

/** What Spring does with an exception. None of this says whether a handler had begun. */
public final class Failures {
  /** By name, as the application need not have these classes. */
  private static final Set<String> DENIALS =
      Set.of(
          "org.springframework.security.access.AccessDeniedException",
          "org.springframework.security.core.AuthenticationException");

  private Failures() {}

  /** Spring Security's filter answers it with 401 or 403. */
  public static boolean isDenial(Throwable failure) {
    return SqlStates.causes(failure)
        .flatMap(
            cause ->
                Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass))
        .anyMatch(type -> DENIALS.contains(type.getName()));
  }

  /**
   * Spring answers nothing, although the broken connection may be one that the handler has opened.
   */
  public static boolean isTakenForHangUp(Throwable failure) {
    return DisconnectedClientHelper.isClientDisconnectedException(failure);
  }

  /**
   * Whether it is Spring's own report that it has found this method's arguments invalid, and so has
   * not called it.
   */
  public static boolean refusesArgumentsOf(HandlerMethod handler, Throwable failure) {
    return failure instanceof HandlerMethodValidationException invalid
        && !invalid.isForReturnValue()
        && Set.copyOf(
                List.of(
                    handler.getMethod(),
                    BridgeMethodResolver.findBridgedMethod(handler.getMethod())))
            .contains(invalid.getMethod());
  }
}
