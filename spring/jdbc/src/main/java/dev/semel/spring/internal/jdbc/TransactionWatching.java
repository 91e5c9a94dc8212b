package dev.semel.spring.internal.jdbc;

import dev.semel.spring.internal.settings.WhenEnabled;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.SingletonSupplier;

/**
 * Lets a transactional run follow the application's transaction managers and repositories. An
 * application that can have no such run keeps them as they are.
 */
@Configuration(proxyBeanMethods = false)
@Conditional(WhenEnabled.class)
@ConditionalOnClass(value = ConnectionHolder.class, name = "dev.semel.sql.internal.SqlStore")
class TransactionWatching {
  @Bean
  static Processor semelTransactionWatching(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new Processor(
        SingletonSupplier.of(() -> TransactionalUse.isPossible(beans, environment)));
  }

  static final class Processor implements BeanPostProcessor, PriorityOrdered {
    /** The managers of one data source join each other's transactions, and so share a watch. */
    private final Map<Object, WatchedManager> managers = new ConcurrentHashMap<>();

    private final Supplier<Boolean> isNeeded;

    Processor(Supplier<Boolean> isNeeded) {
      this.isNeeded = isNeeded;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      // The manager of a template, or the one behind @Transactional, need not be a bean.
      if (bean instanceof TransactionTemplate template
          && template.getTransactionManager() != null) {
        template.setTransactionManager(
            (PlatformTransactionManager) watched(template.getTransactionManager()));
      }
      if (bean instanceof TransactionAspectSupport aspect
          && aspect.getTransactionManager() != null) {
        aspect.setTransactionManager((TransactionManager) watched(aspect.getTransactionManager()));
      }
      if (bean instanceof Advised proxy
          && isRepository(proxy)
          && !proxy.isFrozen()
          && isNeeded.get()) {
        Advisor[] advisors = proxy.getAdvisors();
        IntStream.range(0, advisors.length)
            .filter(i -> advisors[i].getAdvice() instanceof TransactionInterceptor)
            .findFirst()
            .ifPresent(i -> proxy.addAdvice(i + 1, (MethodInterceptor) this::query));
      }
      return watched(bean);
    }

    /** Anything but a manager that has to be watched is returned as it is. */
    private Object watched(Object bean) {
      Object dataSource =
          WatchedManager.canWatch(bean) ? SpringTransactions.dataSourceOf(bean) : null;
      return dataSource != null && isNeeded.get()
          ? managers.computeIfAbsent(dataSource, WatchedManager::new).watch(bean)
          : bean;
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
      for (WatchedManager manager : managers.values()) {
        JoinedServices services = manager.services();
        if (services != null) {
          Runnable after = services.beginQuery();
          try {
            return call.proceed();
          } finally {
            after.run();
          }
        }
      }
      return call.proceed();
    }
  }
}
