package dev.semel.spring.internal.jdbc;

import dev.semel.spring.internal.settings.WhenEnabled;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** Lets a transactional run follow the application's transaction managers and repositories. */
@Configuration(proxyBeanMethods = false)
@Conditional(WhenEnabled.class)
@ConditionalOnClass(value = ConnectionHolder.class, name = "dev.semel.sql.internal.SqlStore")
class TransactionWatching {
  @Bean
  static Processor semelTransactionWatching() {
    return new Processor();
  }

  static final class Processor implements BeanPostProcessor, PriorityOrdered {
    private final List<WatchedManager> managers = new CopyOnWriteArrayList<>();

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      if (WatchedManager.canWatch(bean) && SpringTransactions.dataSourceOf(bean) != null) {
        var watch = new WatchedManager();
        managers.add(watch);
        return watch.watch(bean);
      }
      if (bean instanceof Advised proxy && isRepository(proxy) && !proxy.isFrozen()) {
        Advisor[] advisors = proxy.getAdvisors();
        IntStream.range(0, advisors.length)
            .filter(i -> advisors[i].getAdvice() instanceof TransactionInterceptor)
            .findFirst()
            .ifPresent(i -> proxy.addAdvice(i + 1, (MethodInterceptor) this::query));
      }
      return bean;
    }

    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE;
    }

    private static boolean isRepository(Advised proxy) {
      return Stream.of(proxy.getProxiedInterfaces())
          .anyMatch(
              type -> type.getName().equals("org.springframework.data.repository.Repository"));
    }

    /** A query method has no transaction of its own, so no manager hears that it only reads. */
    private @Nullable Object query(MethodInvocation call) throws Throwable {
      for (WatchedManager manager : managers) {
        JoinedServices services = manager.services();
        if (services != null) {
          Runnable after = services.beginQuery();
          Object result = call.proceed();
          after.run();
          return result;
        }
      }
      return call.proceed();
    }
  }
}
