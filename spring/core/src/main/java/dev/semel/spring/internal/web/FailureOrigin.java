package dev.semel.spring.internal.web;

import dev.semel.internal.http.RunReport.Failure;
import dev.semel.internal.transaction.SqlStates;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.DisconnectedClientHelper;

/**
 * Reads from an exception where it came from. The same types are thrown before, within and after a
 * handler, so it goes by the stack trace. Whatever it does not recognise is the handler's own.
 */
public final class FailureOrigin {
  private static final String SPRING = "org.springframework.";
  private static final String SECURITY = SPRING + "security.";
  private static final Set<String> DENIALS =
      Set.of(SECURITY + "access.AccessDeniedException", SECURITY + "core.AuthenticationException");
  private static final Set<String> VIOLATIONS =
      Set.of(
          "jakarta.validation.ConstraintViolationException",
          SPRING + "validation.method.MethodValidationException");

  private FailureOrigin() {}

  /** Whether Spring threw it while it made or validated the arguments, and not within a handler. */
  public static boolean isFromBinding(Throwable failure) {
    return passed(failure, "getMethodArgumentValues", "applyArgumentValidation")
        && !passed(failure, "doInvoke");
  }

  /** Whether it is of a type that method security or method validation throws. */
  public static boolean isFromCheck(Throwable failure) {
    return among(failure, DENIALS) != null || among(failure, VIOLATIONS) != null;
  }

  public static Failure kindOf(Throwable failure) {
    Throwable denial = among(failure, DENIALS);
    if (denial != null) {
      // A check counts only if it came to the denial itself, and not the method that it let run.
      return framesOf(denial)
          .takeWhile(frame -> !frame.getMethodName().matches("invokeJoinpoint|doInvoke"))
          .map(StackTraceElement::getClassName)
          .filter(
              type ->
                  type.startsWith(SECURITY) && type.matches(".*(Interceptor|AfterInvocation).*"))
          .findFirst()
          .map(check -> check.contains("After") ? Failure.AFTER_RETURN : Failure.DENIED_MIDWAY)
          .orElse(Failure.DENIAL);
    }
    if (passed(failure, "handleReturnValue", "applyReturnValueValidation", "applyPostHandle")) {
      return Failure.AFTER_RETURN;
    }
    return DisconnectedClientHelper.isClientDisconnectedException(failure)
        ? Failure.TAKEN_FOR_HANG_UP
        : Failure.THROWN;
  }

  /** At a checkpoint, Reactor moves an exception's stack trace into a suppressed one of its own. */
  public static Stream<StackTraceElement> framesOf(Throwable failure) {
    Throwable holder =
        Stream.of(failure.getSuppressed())
            .filter(suppressed -> suppressed.getClass().getName().endsWith("$OnAssemblyException"))
            .findFirst()
            .orElse(failure);
    return Stream.of(holder.getStackTrace());
  }

  private static boolean passed(Throwable failure, String... springMethods) {
    return framesOf(failure)
        .anyMatch(
            frame ->
                frame.getClassName().startsWith(SPRING)
                    && List.of(springMethods).contains(frame.getMethodName()));
  }

  /** By name, as the application need not have these classes. */
  private static @Nullable Throwable among(Throwable failure, Set<String> types) {
    return SqlStates.causes(failure)
        .filter(
            cause ->
                Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
                    .anyMatch(type -> types.contains(type.getName())))
        .findFirst()
        .orElse(null);
  }
}
