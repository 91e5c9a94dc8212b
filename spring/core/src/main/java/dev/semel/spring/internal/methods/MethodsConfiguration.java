package dev.semel.spring.internal.methods;

import dev.semel.concurrency.EditLocks;
import dev.semel.concurrency.LockProvider;
import dev.semel.concurrency.Locks;
import dev.semel.concurrency.internal.LockSettings;
import dev.semel.concurrency.internal.LockTable;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.Locked;
import dev.semel.spring.RetryOnConflict;
import dev.semel.spring.RunOnce;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.HeldLocks;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.WhenEnabled;
import dev.semel.store.Store;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionManager;

/**
 * From the outside in, a call passes method security, {@code @RunOnce}, {@code @RetryOnConflict},
 * {@code @Locked} and {@code @Transactional}.
 */
@Configuration(proxyBeanMethods = false)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public class MethodsConfiguration {
  private static final boolean HAS_CONCURRENCY = ClassPath.has("dev.semel.concurrency.Locks");

  /** Boot does this too, unless {@code spring.aop.auto} is off. */
  @Bean
  static BeanFactoryPostProcessor semelProxying() {
    return beans ->
        AopConfigUtils.registerAutoProxyCreatorIfNecessary((BeanDefinitionRegistry) beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static AnnotationAdvisor<RunOnce> semelRunOnceAdvisor(ApplicationContext context) {
    return new AnnotationAdvisor<>(
        RunOnce.class,
        1000,
        (annotation, method, type) -> new RunOnceAdvice(annotation, method, type, context));
  }

  @Bean
  @Lazy(false)
  @Conditional(WhenEnabled.class)
  static Resuming semelResuming(
      ConfigurableListableBeanFactory beans, AnnotationAdvisor<RunOnce> advisor, Engine engine) {
    return new Resuming(beans, advisor, engine);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static AnnotationAdvisor<RetryOnConflict> semelRetryAdvisor(ApplicationContext context) {
    return new AnnotationAdvisor<>(
        RetryOnConflict.class,
        2000,
        (annotation, method, type) ->
            needsConcurrency(() -> new RetryAdvice(annotation, method, type, context)));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static AnnotationAdvisor<Locked> semelLockedAdvisor(ApplicationContext context) {
    return new AnnotationAdvisor<>(
        Locked.class,
        3000,
        (annotation, method, type) ->
            needsConcurrency(() -> new LockedAdvice(annotation, method, context)));
  }

  private static MethodInterceptor needsConcurrency(Supplier<MethodInterceptor> advice) {
    if (!HAS_CONCURRENCY) {
      throw new SettingException("it needs the dependency dev.semel:semel-concurrency");
    }
    return advice.get();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Locks.class)
  static class WithLocks {
    @Bean
    @ConditionalOnMissingBean
    Locks semelLocks(
        SemelProperties properties,
        ObjectProvider<LockProvider> providers,
        ObjectProvider<Store> stores) {
      Config config = properties.config();
      LockProvider provider = providers.getIfAvailable();
      var options =
          new LockTable.Options(
              config.get(Settings.NAMESPACE),
              config.get(LockSettings.WAIT),
              config.get(LockSettings.LEASE),
              config.get(Settings.STORE_TIMEOUT));
      return provider != null
          ? new LockTable(provider, options)
          : new LockTable(stores.getObject(), options);
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    EditLocks semelEditLocks(SemelProperties properties, Store store, Locks locks) {
      return EditLocks.on(store, locks).lasting(properties.config().get(LockSettings.EDIT_LEASE));
    }

    @Bean
    HeldLocks semelHeldLocks(ObjectProvider<Locks> locks) {
      List<LockTable> tables = tables(locks);
      return () -> tables.stream().mapToInt(LockTable::inUse).sum();
    }

    private static List<LockTable> tables(ObjectProvider<Locks> locks) {
      return locks.stream().map(LockTable::behind).distinct().toList();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConfigurableTransactionManager.class)
    static class AndTransactions {
      @Bean
      @Lazy(false)
      SmartInitializingSingleton semelLockTransactions(
          ObjectProvider<Locks> locks, ObjectProvider<TransactionManager> managers) {
        return () -> tables(locks).forEach(table -> new LockTransactions(table).watch(managers));
      }
    }
  }
}
