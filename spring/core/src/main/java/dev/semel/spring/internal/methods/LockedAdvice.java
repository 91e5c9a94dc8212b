package dev.semel.spring.internal.methods;

import dev.semel.concurrency.Locks;
import dev.semel.concurrency.NamedLock;
import dev.semel.concurrency.internal.LockSettings;
import dev.semel.spring.Locked;
import java.lang.reflect.Method;
import java.time.Duration;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;

/** Runs one method under its lock. {@link LockTransactions} ties that to the commit. */
final class LockedAdvice implements MethodInterceptor {
  private final Locks locks;
  private final ArgumentExpression key;
  private final @Nullable Duration wait;

  LockedAdvice(Locked annotation, Method method, ApplicationContext context) {
    locks = context.getBean(Locks.class);
    key = new ArgumentExpression(annotation.key(), method);
    wait =
        annotation.waitFor().isEmpty()
            ? null
            : LockSettings.WAIT.parse(
                context.getEnvironment().resolveRequiredPlaceholders(annotation.waitFor()));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    NamedLock lock = locks.named(key.key(call));
    return (wait == null ? lock : lock.waiting(wait)).call(call::proceed);
  }
}
