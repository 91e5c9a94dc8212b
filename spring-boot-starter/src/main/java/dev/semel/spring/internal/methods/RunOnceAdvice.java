package dev.semel.spring.internal.methods;

import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.operations.Operations;
import dev.semel.spring.NotRunException;
import dev.semel.spring.RunOnce;
import dev.semel.spring.internal.AnnotationSettings;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.GenericTypeResolver;

/** Runs one method as an operation. */
final class RunOnceAdvice implements MethodInterceptor {
  private final String name;
  private final GuardedOperation<Object> operation;
  private final @Nullable ResumableMethod resumable;
  private final ArgumentExpression key;
  private final @Nullable ArgumentExpression payload;
  private final int attemptIndex;
  private final boolean returnsNothing;

  RunOnceAdvice(RunOnce annotation, Method method, Class<?> type, ApplicationContext context) {
    name = annotation.name();
    key = new ArgumentExpression(annotation.key(), method);
    payload =
        annotation.payload().isEmpty()
            ? null
            : new ArgumentExpression(annotation.payload(), method);
    attemptIndex = List.of(method.getParameterTypes()).indexOf(Attempt.class);
    returnsNothing = method.getReturnType() == void.class;
    GuardedOperation<Object> built =
        context
            .getBean(Operations.class)
            .ofType(
                name,
                returnsNothing
                    ? Void.class
                    : GenericTypeResolver.resolveType(method.getGenericReturnType(), type));
    for (Map.Entry<String, String> setting :
        AnnotationSettings.of(annotation, context.getEnvironment()).entrySet()) {
      built = built.with(setting.getKey(), setting.getValue());
    }
    for (Class<? extends Throwable> harmless : annotation.releaseOn()) {
      built = built.releasingOn(harmless);
    }
    built.checkSettings();
    operation = built;
    resumable = built.policy().resume() == null ? null : new ResumableMethod(built, method, type);
  }

  /** Null unless the method's runs are resumed. */
  @Nullable ResumableMethod resumable() {
    return resumable;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Exception {
    if (resumable != null && resumable.isResuming(call)) {
      return resumable.proceedResumed(call);
    }
    Outcome<Object> outcome = run(call);
    if (outcome instanceof Outcome.Done<Object> done) {
      return done.result();
    }
    if (returnsNothing && outcome instanceof Outcome.NotStored) {
      return null;
    }
    throw new NotRunException(name, outcome);
  }

  private Outcome<Object> run(MethodInvocation call) throws Exception {
    if (resumable != null) {
      return resumable.run(key.key(call), payload == null ? null : payload.value(call), call);
    }
    Operation.Work<Object, Exception> work =
        attempt -> {
          if (attemptIndex >= 0) {
            call.getArguments()[attemptIndex] = attempt;
          }
          return proceed(call);
        };
    return payload == null
        ? operation.run(key.key(call), work)
        : operation.run(key.key(call), payload.value(call), work);
  }

  static @Nullable Object proceed(MethodInvocation call) throws Exception {
    try {
      return call.proceed();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }
}
