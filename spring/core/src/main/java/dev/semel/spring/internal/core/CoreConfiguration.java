package dev.semel.spring.internal.core;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Listener;
import dev.semel.ResumeContext;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.Operations;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.steps.DirectSteps;
import dev.semel.internal.transaction.Transactions;
import dev.semel.spring.internal.ClassPath;
import dev.semel.spring.internal.HeldLocks;
import dev.semel.spring.internal.settings.BootVersion;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.WhenEnabled;
import dev.semel.spring.internal.store.StoreChoice;
import dev.semel.store.Store;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** The store, and the one engine that requests and operations share. */
@Configuration(proxyBeanMethods = false)
public class CoreConfiguration {
  @Bean
  @Lazy(false)
  SemelProperties semelProperties(Environment environment) {
    BootVersion.check(SpringBootVersion.getVersion());
    return new SemelProperties(environment);
  }

  /** It follows migrations, as Flyway refuses a schema in which it finds a table before its own. */
  @Bean
  @Lazy
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Store semelStore(SemelProperties properties, ApplicationContext context) {
    return StoreChoice.open(properties.config(), context);
  }

  @Bean(destroyMethod = "stop")
  @Conditional(WhenEnabled.class)
  Engine semelEngine(
      SemelProperties properties,
      Store store,
      ObjectProvider<Listener> listeners,
      ObjectProvider<Transactions> transactions,
      ApplicationContext context) {
    Stream<Listener> named =
        Stream.ofNullable(properties.config().hook(Settings.LISTENER, Listener.class));
    var engine =
        new Engine(
            properties.config(),
            store,
            Stream.concat(listeners.orderedStream(), named).toList(),
            transactions.getIfAvailable(() -> Transactions.JDBC));
    engine.serve(nameOf(context));
    return engine;
  }

  /** An application that has no name goes by the package of its main class. */
  private static String nameOf(ApplicationContext context) {
    BeanFactory beans = context.getAutowireCapableBeanFactory();
    return context
        .getEnvironment()
        .getProperty(
            "spring.application.name",
            AutoConfigurationPackages.has(beans)
                ? Collections.min(
                    AutoConfigurationPackages.get(beans),
                    Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
                : "");
  }

  @Bean
  Drain semelDrain(
      SemelProperties properties, ObjectProvider<Engine> engine, ObjectProvider<HeldLocks> locks) {
    return new Drain(
        engine.getIfAvailable(),
        locks.getIfAvailable(() -> () -> 0),
        properties.config().get(Settings.SHUTDOWN_WAIT));
  }

  /** It gives the engine its steps, and so is needed even if nothing asks for it. */
  @Bean
  @Lazy(false)
  Operations semel(
      SemelProperties properties,
      ObjectProvider<Engine> engine,
      ObjectProvider<ObjectMapper> mapper,
      ApplicationContext context) {
    boolean hasJackson3 = ClassPath.has("tools.jackson.databind.json.JsonMapper");
    return new Operations(
        properties.config(),
        engine.getIfAvailable(),
        new Operations.Application(
            mapper.getIfUnique(),
            hasJackson3 ? Jackson3.of(context) : List.of(),
            context.getBeanProvider(ResumeContext.class).getIfAvailable(),
            context
                .getBeanProvider(DirectSteps.Database.class)
                .getIfAvailable(() -> DirectSteps.Database.NONE)),
        () -> {});
  }
}
