package dev.semel.spring.internal.jdbc;

import dev.semel.internal.steps.DirectSteps;
import dev.semel.internal.transaction.Transactions;
import dev.semel.spring.internal.ApplicationDatabase;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Gives the engine the application's data source and transaction manager, as far as it has them.
 */
@Configuration(proxyBeanMethods = false)
class JdbcConfiguration {
  @Bean
  ApplicationDatabase semelApplicationDatabase(ApplicationContext context) {
    return createSchema -> DataSourceStore.open(context, createSchema);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(PlatformTransactionManager.class)
  static class WithTransactions {
    @Bean
    Transactions semelTransactions(ObjectProvider<PlatformTransactionManager> managers) {
      return new SpringTransactions(managers);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DataSourceUtils.class)
  static class WithJdbc {
    @Bean
    DirectSteps.Database semelUnguardedTransactions(ApplicationContext context) {
      return new UnguardedTransactions(context);
    }
  }
}
