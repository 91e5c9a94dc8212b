package dev.semel.spring.internal.methods;

import dev.semel.concurrency.ConflictRetry;
import dev.semel.internal.settings.Values;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.OptimisticFailures;
import dev.semel.spring.internal.RetryCounts;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Calls one method again when it conflicts. */
final class RetryAdvice implements MethodInterceptor {
  private static final boolean HAS_TRANSACTIONS =
      ClassPath.has("org.springframework.transaction.TransactionStatus");

  private final String name;
  private final ConflictRetry retry;
  private final boolean wouldJoin;

  RetryAdvice(
      RetryOnConflict annotation, Method method, Class<?> type, ApplicationContext context) {
    name = type.getSimpleName() + "." + method.getName();
    Function<String, Duration> pause =
        Values.duration("1ms")
            .compose(
                (String text) ->
                    context.getEnvironment().resolveRequiredPlaceholders(text).strip());
    ConflictRetry.Builder builder =
        ConflictRetry.builder()
            .maxTries(annotation.maxTries())
            .backoff(pause.apply(annotation.firstPause()), pause.apply(annotation.longestPause()));
    OptimisticFailures.TYPES.forEach(builder::alsoOn);
    retry = builder.build();
    wouldJoin = HAS_TRANSACTIONS && !hasOwnTransaction(method, type);
    context
        .getBeanProvider(RetryCounts.class)
        .ifAvailable(counts -> counts.add(name, retry::tries, retry::conflicts));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    if (wouldJoin && TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new IllegalStateException(
          "@RetryOnConflict on "
              + name
              + " was called inside a transaction, which it cannot restart. Move it to the method"
              + " that begins the transaction, or give this one REQUIRES_NEW.");
    }
    // An invocation remembers how far it has come, so each try needs a copy.
    return retry.call(() -> ((ProxyMethodInvocation) call).invocableClone().proceed());
  }

  private static boolean hasOwnTransaction(Method method, Class<?> type) {
    TransactionAttribute declared =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    return declared != null
        && (declared.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW
            || declared.getPropagationBehavior()
                == TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
  }
}
