package dev.semel.spring.internal.checks;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.SettingException;
import dev.semel.internal.settings.Settings;
import dev.semel.spring.internal.SemelProperties;
import dev.semel.spring.internal.WhenEnabled;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** The checks that run once all beans are there. */
@Configuration(proxyBeanMethods = false)
@Conditional(WhenEnabled.class)
public class ChecksConfiguration {
  @Bean
  @Lazy(false)
  SmartInitializingSingleton semelAnnotationCheck(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      ObjectProvider<Stack> stacks) {
    // A test slice turns auto-configuration off, and so leaves out much that annotations need.
    boolean isSlice =
        !environment.getProperty(
            EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
    return () -> {
      if (!isSlice) {
        new AnnotationCheck(beans, stacks.getIfAvailable(() -> Stack.NONE)).run();
      }
    };
  }

  @Configuration(proxyBeanMethods = false)
  @Conditional(WhenEnabled.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class OnServlets {
    @Bean
    Stack semelStack() {
      return Stack.SERVLET;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @Conditional(WhenEnabled.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class OnWebFlux {
    @Bean
    @Lazy(false)
    Stack semelStack(SemelProperties properties) {
      Config config = properties.config();
      if (!config.get(Settings.PATHS).isEmpty() || !config.routes().isEmpty()) {
        throw new SettingException(
            "semel.paths and semel.routes would have no effect: " + Stack.NO_WEBFLUX);
      }
      return Stack.REACTIVE;
    }
  }
}
