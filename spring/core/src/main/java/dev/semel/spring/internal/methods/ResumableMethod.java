package dev.semel.spring.internal.methods;

import static java.util.Objects.requireNonNull;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.internal.delivery.Stages;
import dev.semel.internal.operations.BackgroundOperation;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.recovery.Resumer;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.MisuseException;
import dev.semel.internal.run.Policy;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunScope;
import dev.semel.internal.settings.SettingException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.GenericTypeResolver;
import org.springframework.util.ReflectionUtils;

/**
 * A {@code @RunOnce} method with {@code unknownOutcome = "resume"}. A node resumes it through the
 * bean's proxy, so that the other advice applies, and passes the attempt that it already holds.
 */
final class ResumableMethod {
  private final BackgroundOperation<Object> background;
  private final Method method;
  private final int attemptIndex;
  private final @Nullable ReactiveResult later;

  /**
   * What the method itself did in each run that is resumed here. An outer aspect may swallow that.
   */
  private final Map<Attempt, CompletableFuture<@Nullable Object>> resuming =
      new ConcurrentHashMap<>();

  ResumableMethod(GuardedOperation<Object> operation, Method method, Class<?> type) {
    this.method = method;
    attemptIndex = List.of(method.getParameterTypes()).indexOf(Attempt.class);
    if (attemptIndex < 0) {
      throw new SettingException(
          "with 'resume' the method needs a parameter of type Attempt. Without steps it would"
              + " simply run again.");
    }
    RivalAdvice.requireNone(method, type);
    List<Type> types = new ArrayList<>();
    for (Type parameter : method.getGenericParameterTypes()) {
      types.add(GenericTypeResolver.resolveType(parameter, type));
    }
    later = ReactiveResult.of(method);
    background = new BackgroundOperation<>(operation, storedOf(types));
  }

  String name() {
    return background.operation().name();
  }

  BackgroundOperation<Object> background() {
    return background;
  }

  List<@Nullable Object> storedArguments(MethodInvocation call) {
    return storedOf(Arrays.asList(call.getArguments()));
  }

  /** A call's arguments, with the stored ones in their places. */
  Object[] argumentsOf(List<@Nullable Object> stored, Attempt attempt, MethodInvocation call) {
    Object[] arguments = call.getArguments().clone();
    Object[] replaced = withAttempt(stored, attempt);
    System.arraycopy(replaced, 0, arguments, 0, replaced.length);
    return arguments;
  }

  /** The payload is null unless the annotation gives one. */
  Outcome<Object> run(String key, @Nullable Object payload, MethodInvocation call, Runnable onEntry)
      throws Exception {
    List<@Nullable Object> given = storedArguments(call);
    Object callers = call.getArguments()[attemptIndex];
    return background.run(
        key,
        payload != null ? payload : given,
        given,
        // On another thread than its own, a caller's run is known only by the attempt that it
        // passes.
        callers instanceof CurrentAttempt attempt ? attempt.progress() : RunScope.current(),
        (arguments, attempt) -> {
          onEntry.run();
          Object[] all = withAttempt(arguments, attempt);
          System.arraycopy(all, 0, call.getArguments(), 0, all.length);
          return RunOnceAdvice.proceed(call);
        });
  }

  /** What resumes this method's runs on a bean. */
  Resumer.Target on(Supplier<Object> bean) {
    return new Resumer.Target() {
      @Override
      public boolean isReady() {
        return true;
      }

      @Override
      public Policy policy() {
        return background.operation().policy();
      }

      @Override
      public void resume(Call call, Run run, RunInput input) throws Exception {
        background.resume(
            call,
            run,
            input,
            (arguments, attempt) -> callThroughProxy(bean.get(), arguments, attempt));
      }
    };
  }

  /**
   * Whether this is the call that a node makes to resume a run, and not one that the method makes
   * in turn.
   */
  boolean isResuming(MethodInvocation call) {
    return call.getArguments()[attemptIndex] instanceof Attempt attempt
        && resuming.containsKey(attempt);
  }

  /** What the method must tell of its end, in such a call. */
  CompletableFuture<@Nullable Object> takeResuming(MethodInvocation call) {
    return requireNonNull(resuming.remove((Attempt) call.getArguments()[attemptIndex]));
  }

  @Nullable Object proceedResumed(MethodInvocation call) throws Exception {
    CompletableFuture<@Nullable Object> own = takeResuming(call);
    try {
      background.operation().requireNoTransaction(null);
      Object result = RunOnceAdvice.proceed(call);
      own.complete(result);
      return result;
    } catch (Exception | Error e) {
      own.completeExceptionally(new CompletionException(e));
      throw e;
    }
  }

  private @Nullable Object callThroughProxy(
      Object bean, List<@Nullable Object> arguments, Attempt attempt) throws Exception {
    var own = new CompletableFuture<@Nullable Object>();
    resuming.put(attempt, own);
    try {
      Method visible =
          method.getDeclaringClass().isInstance(bean)
              ? method
              : bean.getClass().getMethod(method.getName(), method.getParameterTypes());
      ReflectionUtils.makeAccessible(visible);
      if (later == null) {
        var unused = visible.invoke(bean, withAttempt(arguments, attempt));
      } else {
        ReactiveRunOnce.callAndWait(later, visible, bean, withAttempt(arguments, attempt));
      }
    } catch (InvocationTargetException e) {
      own.completeExceptionally(new CompletionException(e.getCause()));
    } finally {
      resuming.remove(attempt);
    }
    own.completeExceptionally(
        new MisuseException("Advice around '" + name() + "' returned without calling the method"));
    return Stages.outcome(own);
  }

  /** All parameters but the attempt, and the continuation of a suspend function. */
  private <T extends @Nullable Object> List<T> storedOf(List<T> parameters) {
    List<T> stored =
        new ArrayList<>(
            parameters.subList(0, parameters.size() - (later == ReactiveResult.SUSPEND ? 1 : 0)));
    stored.remove(attemptIndex);
    return stored;
  }

  private Object[] withAttempt(List<@Nullable Object> arguments, Attempt attempt) {
    List<@Nullable Object> all = new ArrayList<>(arguments);
    all.add(attemptIndex, attempt);
    return all.toArray();
  }
}
