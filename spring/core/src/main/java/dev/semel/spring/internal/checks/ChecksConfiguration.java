package dev.semel.spring.internal.checks;

import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.WhenEnabled;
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
public class ChecksConfiguration {

  @Bean
  @Conditional(WhenEnabled.class)
  @Lazy(false)
  SmartInitializingSingleton semelAnnotationCheck(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      ObjectProvider<WebServer> server) {
    // A test slice turns auto-configuration off, and so leaves out much that annotations need.
    boolean isSlice =
        !environment.getProperty(
            EnableAutoConfiguration.ENABLED_OVERRIDE_PROPERTY, Boolean.class, true);
    return () -> {
      if (!isSlice) {
        new AnnotationCheck(beans, server.getIfAvailable() != null).run();
      }
    };
  }

  @Bean
  @Lazy(false)
  SmartInitializingSingleton semelStoreCheck(
      ConfigurableListableBeanFactory beans,
      SemelProperties properties,
      ObjectProvider<WebServer> server) {
    return new StoreCheck(beans, properties.config(), server.getIfAvailable() != null)::run;
  }

  /** A bean only in an application that serves requests. */
  record WebServer() {}

  @Bean
  @ConditionalOnWebApplication
  WebServer semelWebServer() {
    return new WebServer();
  }
}
