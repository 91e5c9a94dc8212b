package dev.semel.spring.internal.methods;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.internal.delivery.Scheduler;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.micrometer.Spans;
import dev.semel.internal.operations.BackgroundOperation;
import dev.semel.internal.operations.CallersCommit;
import dev.semel.internal.operations.GuardedOperation;
import dev.semel.internal.operations.OperationCall;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.record.Fingerprint;
import dev.semel.internal.record.RunInput;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunProgress;
import dev.semel.internal.run.RunScope;
import dev.semel.internal.run.Tracing;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.RunOnce;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.reactive.Loop;
import dev.semel.spring.internal.reactive.RunContext;
import dev.semel.spring.internal.settings.SemelProperties;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.context.ApplicationContext;
import org.springframework.core.CoroutinesUtils;
import org.springframework.core.env.Environment;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Runs a method that returns a {@code Mono}, or suspends, as an operation. Each subscription is a
 * call. A cancel does not stop it, so that its result is still recorded.
 */
final class ReactiveRunOnce {
  private static final boolean HAS_TRANSACTIONS =
      ClassPath.has("org.springframework.transaction.ReactiveTransactionManager");

  private final RunOnceAdvice advice;
  private final GuardedOperation<Object> operation;
  private final Operations operations;
  private final @Nullable Engine engine;
  private final @Nullable Spans spans;

  ReactiveRunOnce(
      RunOnceAdvice advice, GuardedOperation<Object> operation, ApplicationContext context) {
    this.advice = advice;
    this.operation = operation;
    operations = context.getBean(Operations.class);
    engine = context.getBeanProvider(Engine.class).getIfAvailable();
    spans = context.getBeanProvider(Spans.class).getIfAvailable();
    RunContext.register();
  }

  /** Asked before the store is, which would name another cure. */
  static void refuseIfTransactional(RunOnce annotation, Environment environment) {
    boolean[] own = annotation.transactional();
    if (own.length > 0 ? own[0] : SemelProperties.peek(environment, Settings.TRANSACTIONAL)) {
      throw new SettingException(
          "'transactional' needs a JDBC transaction, which holds a thread, so it cannot be used on"
              + " a method that returns a Mono or suspends. Turn it off, or make the method"
              + " block.");
    }
  }

  /** Calls such a method on a thread that may block, and waits for its end. */
  static void callAndWait(ReactiveResult kind, Method method, Object bean, Object[] arguments)
      throws ReflectiveOperationException {
    Publisher<?> result =
        kind == ReactiveResult.MONO
            ? (Mono<?>) method.invoke(bean, arguments)
            : CoroutinesUtils.invokeSuspendingFunction(
                method, bean, Arrays.copyOf(arguments, arguments.length + 1));
    Signal<?> end = RunContext.start(Mono.from(result), threadState()).join();
    if (end.hasError()) {
      throw new InvocationTargetException(end.getThrowable());
    }
  }

  Object invoke(MethodInvocation call) {
    ResumableMethod resumable = advice.resumable();
    if (resumable != null && resumable.isResuming(call)) {
      CompletableFuture<@Nullable Object> own = resumable.takeResuming(call);
      return perform(call, requireNonNull(advice.attemptIn(call)), null, Loop.none())
          .doOnSuccess(own::complete)
          .doOnError(failure -> own.completeExceptionally(new CompletionException(failure)));
    }
    RunProgress onThread = RunScope.current();
    ListenerThread called = listenerHere();
    return Mono.deferContextual(
        context -> {
          RunProgress caller =
              advice.attemptIn(call) instanceof CurrentAttempt given
                  ? given.progress()
                  : RunContext.progressIn(context).orElse(onThread);
          ListenerThread listener =
              called != null
                  ? called
                  : context
                      .<ListenerThread>getOrEmpty(ListenerThread.class)
                      .orElseGet(this::listenerHere);
          if (listener != null) {
            return forListener(
                listener, call, caller, Context.of(context).put(ListenerThread.class, listener));
          }
          Mono<Outcome<Object>> outcome =
              callersCommit().flatMap(commit -> decide(call, caller, commit, context, () -> {}));
          return Mono.fromFuture(
                  RunContext.start(outcome.mapNotNull(advice::resultOf), context), true)
              .dematerialize();
        });
  }

  /** No listener runs on an event loop, which is thus spared the look at its stack. */
  private @Nullable ListenerThread listenerHere() {
    if (engine == null) {
      return null;
    }
    return Schedulers.isInNonBlockingThread() ? ListenerThread.carried() : ListenerThread.current();
  }

  /** Waits as a blocking call does, and holds no thread meanwhile. A cancel ends the wait. */
  private Mono<Object> forListener(
      ListenerThread listener,
      MethodInvocation call,
      @Nullable RunProgress caller,
      ContextView context) {
    boolean inJdbcTransaction = requireNonNull(engine).transactions().isActive();
    var lastAsk = new AtomicBoolean();
    Mono<Outcome<Object>> outcome =
        callersCommit()
            .flatMap(
                commit -> {
                  boolean inTransaction = inJdbcTransaction || !commit.equals(CallersCommit.NONE);
                  MessageCall message =
                      advice.messageOf(
                          call, new MessageCall.Caller(listener, caller != null, inTransaction));
                  return Mono.defer(
                          () -> decide(call, caller, commit, context, () -> lastAsk.set(true)))
                      .flatMap(
                          answer ->
                              lastAsk.get()
                                  ? Mono.just(answer)
                                  : Mono.fromSupplier(() -> message.settle(answer))
                                      .subscribeOn(Schedulers.boundedElastic()))
                      .onErrorResume(
                          Exception.class,
                          thrown -> {
                            OwnRefusal kind =
                                lastAsk.get() ? null : OwnRefusal.before(advice, call, thrown);
                            return kind == null
                                ? Mono.error(thrown)
                                : Mono.fromCallable(() -> message.settleInPlaceOf(thrown, kind))
                                    .subscribeOn(Schedulers.boundedElastic());
                          })
                      .repeatWhenEmpty(
                          asks ->
                              asks.delayElements(MessageCall.POLL, Schedulers.boundedElastic()));
                });
    return Mono.<Signal<Object>>create(
            sink -> {
              sink.onCancel(() -> lastAsk.set(true));
              var unused =
                  RunContext.start(outcome.mapNotNull(advice::resultOf), context)
                      .thenAccept(end -> listener.carry(() -> sink.success(end)));
            })
        .dematerialize();
  }

  private Mono<CallersCommit> callersCommit() {
    return HAS_TRANSACTIONS && engine != null
        ? CallersTransaction.find()
        : Mono.just(CallersCommit.NONE);
  }

  /** Reads the call and its thread's context once. Each subscription asks the store. */
  private Mono<Outcome<Object>> decide(
      MethodInvocation call,
      @Nullable RunProgress caller,
      CallersCommit commit,
      ContextView context,
      Runnable onEntry) {
    Loop loop = RunContext.loopIn(context);
    String key = advice.keyOf(call);
    if (engine == null) {
      return unguarded(call, operations.standIn(key), loop);
    }
    ResumableMethod resumable = advice.resumable();
    RunInput input =
        resumable == null
            ? null
            : resumable.background().inputOf(key, resumable.storedArguments(call));
    Fingerprint fingerprint = advice.fingerprintOf(call);
    String traceId = traceIdIn(context);
    Engine started = engine;
    Scheduler scheduler = Scheduler.on(loop.executor());
    if (resumable != null) {
      operation.requireNoTransaction(
          commit.equals(CallersCommit.NONE) ? caller : RunProgress.inTransaction());
    }
    OperationCall<Object> prepared = operation.prepare(key, fingerprint, input, caller);
    return loop.await(
            () ->
                prepared
                    .ready(scheduler)
                    .thenCompose(ready -> started.begin(scheduler, ready.traced(traceId), null)))
        .flatMap(verdict -> actOn(verdict, prepared, call, commit, loop, onEntry));
  }

  private Mono<Outcome<Object>> actOn(
      Verdict verdict,
      OperationCall<Object> prepared,
      MethodInvocation call,
      CallersCommit commit,
      Loop loop,
      Runnable onEntry) {
    if (verdict instanceof Verdict.Unguarded unguarded) {
      return unguarded(call, unguarded.attempt(), loop);
    }
    if (!(verdict instanceof Verdict.Proceed proceed)) {
      return Mono.fromCallable(() -> prepared.refused(verdict));
    }
    onEntry.run();
    Run run = proceed.run();
    return perform(call, run.attempt(), run.storedInput(), loop)
        .materialize()
        .flatMap(
            end -> {
              Throwable failure = end.hasError() ? end.getThrowable() : run.attempt().refusal();
              return failure == null
                  ? loop.await(() -> prepared.returned(run, end.get(), commit))
                  : loop.await(() -> prepared.threw(run, failure))
                      .flatMap(
                          instead ->
                              Mono.justOrEmpty(instead)
                                  .switchIfEmpty(
                                      Mono.error(
                                          requireNonNullElse(
                                              prepared.refusalInPlaceOf(run, failure), failure))));
            });
  }

  private @Nullable String traceIdIn(ContextView context) {
    String observed =
        spans == null ? null : spans.traceId(RunContext.spanIn(context).getContextView());
    return observed != null ? observed : Tracing.FROM_MDC.traceId();
  }

  private Mono<Outcome<Object>> unguarded(MethodInvocation call, Attempt attempt, Loop loop) {
    return perform(call, attempt, null, loop)
        .onErrorResume(
            failure ->
                Mono.fromFuture(operation.undoUnguarded(attempt, failure))
                    .then(Mono.error(failure)))
        .singleOptional()
        .map(value -> new Outcome.Done<>(value.orElse(null), false));
  }

  /** With the input of a first call, the method gets that call's arguments and context. */
  private Mono<Object> perform(
      MethodInvocation call, Attempt attempt, @Nullable RunInput first, Loop loop) {
    ResumableMethod resumable = advice.resumable();
    if (resumable == null) {
      return RunContext.within(
          attempt, loop, () -> proceed(call, advice.argumentsWith(attempt, call)));
    }
    if (first == null) {
      return RunContext.within(
          attempt,
          loop,
          () ->
              proceed(
                  call,
                  resumable.argumentsOf(
                      resumable.background().copiesOf(resumable.storedArguments(call)),
                      attempt,
                      call)));
    }
    return RunContext.within(
        attempt,
        loop,
        () ->
            Mono.deferContextual(
                context -> {
                  BackgroundOperation<Object> background = resumable.background();
                  CompletableFuture<Signal<Object>> end;
                  try (AutoCloseable restored = background.restore(first)) {
                    Object[] arguments =
                        resumable.argumentsOf(background.argumentsOf(first), attempt, call);
                    end =
                        RunContext.start(
                            proceed(call, arguments), Context.of(context).putAll(threadState()));
                  } catch (Exception e) {
                    return Mono.error(e);
                  }
                  return Mono.fromFuture(end).dematerialize();
                }));
  }

  /** Each subscription has a call of its own, which aspects further in must be able to find. */
  private static Mono<Object> proceed(MethodInvocation call, Object[] arguments) {
    try {
      MethodInvocation again = ((ProxyMethodInvocation) call).invocableClone(arguments);
      Object result = ExposeInvocationInterceptor.INSTANCE.invoke(again);
      return result == null ? Mono.empty() : Mono.from((Publisher<?>) result);
    } catch (Throwable e) {
      return Mono.error(e);
    }
  }

  /** What Micrometer's context propagation finds on this thread, if the application has that. */
  private static ContextView threadState() {
    return Mono.deferContextual(Mono::just).contextCapture().toFuture().getNow(Context.empty());
  }
}
