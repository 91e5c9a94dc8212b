package dev.semel.spring.internal.methods;

import dev.semel.Attempt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.run.RunScope;
import dev.semel.spring.NotRunException;
import dev.semel.spring.RunOnce;
import dev.semel.spring.internal.settings.AnnotationSettings;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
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
  private final ApplicationContext context;
  private final @Nullable ReactiveRunOnce reactive;

  RunOnceAdvice(RunOnce annotation, Method method, Class<?> type, ApplicationContext context) {
    name = annotation.name();
    key = new ArgumentExpression(annotation.key(), method);
    payload =
        annotation.payload().isEmpty()
            ? null
            : new ArgumentExpression(annotation.payload(), method);
    attemptIndex = List.of(method.getParameterTypes()).indexOf(Attempt.class);
    ReactiveResult later = ReactiveResult.of(method);
    if (later != null) {
      ReactiveRunOnce.refuseIfTransactional(annotation, context.getEnvironment());
    }
    Type result =
        later != null
            ? later.valueOf(method, type)
            : GenericTypeResolver.resolveType(method.getGenericReturnType(), type);
    returnsNothing = result.equals(void.class) || (later != null && result.equals(Void.class));
    GuardedOperation<Object> built =
        context.getBean(Operations.class).ofType(name, returnsNothing ? Void.class : result);
    for (Map.Entry<String, String> setting :
        AnnotationSettings.of(annotation, context.getEnvironment()).entrySet()) {
      built =
          setting.getKey().equals("scope")
              ? built
              : built.with(setting.getKey(), setting.getValue());
    }
    Tenancy.requireScope(annotation.scope(), context);
    for (Class<? extends Throwable> harmless : annotation.releaseOn()) {
      built = built.releasingOn(harmless);
    }
    built.checkSettings();
    operation = built;
    this.context = context;
    resumable = built.policy().resume() == null ? null : new ResumableMethod(built, method, type);
    reactive = later == null ? null : new ReactiveRunOnce(this, built, context);
  }

  /** Null unless the method's runs are resumed. */
  @Nullable ResumableMethod resumable() {
    return resumable;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Exception {
    if (reactive != null) {
      return reactive.invoke(call);
    }
    if (resumable != null && resumable.isResuming(call)) {
      return resumable.proceedResumed(call);
    }
    var entered = new AtomicBoolean();
    try {
      Outcome<Object> outcome = run(call, entered);
      MessageCall message =
          outcome instanceof Outcome.Done || entered.get() ? null : messageOnThisThread(call);
      return resultOf(
          message == null
              ? outcome
              : message.await(outcome, () -> run(call, entered), entered::get));
    } catch (Exception e) {
      MessageCall message =
          !entered.get() || operation.policy().transactional() ? messageOnThisThread(call) : null;
      if (message == null) {
        throw e;
      }
      OwnRefusal refusal = entered.get() ? OwnRefusal.ofRun(e) : OwnRefusal.before(this, call, e);
      if (refusal != null) {
        return resultOf(message.awaitInPlaceOf(e, refusal));
      }
      if (entered.get()) {
        message.awaitWritableStore();
      }
      throw e;
    }
  }

  /** Null unless a listener has made the call, and Semel is enabled. */
  private @Nullable MessageCall messageOnThisThread(MethodInvocation call) {
    ListenerThread listener = ListenerThread.current();
    Engine engine =
        listener == null ? null : context.getBeanProvider(Engine.class).getIfAvailable();
    return listener == null || engine == null
        ? null
        : messageOf(
            call,
            new MessageCall.Caller(
                listener, RunScope.current() != null, engine.transactions().isActive()));
  }

  MessageCall messageOf(MethodInvocation call, MessageCall.Caller caller) {
    return new MessageCall(
        operation,
        returnsNothing,
        context,
        caller,
        () -> keyOf(call),
        () -> fingerprintOf(call),
        () -> fingerprintOfArguments(call));
  }

  /** A resumable method that names no payload is compared by its arguments. */
  Fingerprint fingerprintOf(MethodInvocation call) {
    Object compared = payloadOf(call);
    if (compared == null && resumable != null) {
      compared = resumable.storedArguments(call);
    }
    return compared == null ? Fingerprint.ANY : operation.fingerprintOf(compared);
  }

  /**
   * Tells calls apart that have no key. Arguments that are no JSON, such as a broker's record,
   * count as new.
   */
  private Fingerprint fingerprintOfArguments(MethodInvocation call) {
    try {
      return operation.fingerprintOf(Arrays.asList(call.getArguments()));
    } catch (IllegalArgumentException noJson) {
      return operation.fingerprintOf(UUID.randomUUID());
    }
  }

  String keyOf(MethodInvocation call) {
    return key.key(call);
  }

  /** Null unless the annotation gives one. */
  private @Nullable Object payloadOf(MethodInvocation call) {
    return payload == null ? null : payload.value(call);
  }

  /** The attempt that the caller has passed. */
  @Nullable Attempt attemptIn(MethodInvocation call) {
    return attemptIndex < 0 ? null : (Attempt) call.getArguments()[attemptIndex];
  }

  Object[] argumentsWith(Attempt attempt, MethodInvocation call) {
    Object[] arguments = call.getArguments().clone();
    if (attemptIndex >= 0) {
      arguments[attemptIndex] = attempt;
    }
    return arguments;
  }

  /** Throws {@link NotRunException} if there is none to give. */
  @Nullable Object resultOf(Outcome<Object> outcome) {
    if (outcome instanceof Outcome.Done<Object> done) {
      return done.result();
    }
    if (returnsNothing && outcome instanceof Outcome.NotStored) {
      return null;
    }
    throw new NotRunException(name, outcome);
  }

  private Outcome<Object> run(MethodInvocation call, AtomicBoolean entered) throws Exception {
    if (resumable != null) {
      return resumable.run(keyOf(call), payloadOf(call), call, () -> entered.set(true));
    }
    Operation.Work<Object, Exception> work =
        attempt -> {
          entered.set(true);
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
