package dev.semel.spring.internal.webflux;

import dev.semel.internal.engine.Engine;
import dev.semel.servlet.Records;
import dev.semel.servlet.internal.HttpRecords;
import dev.semel.spring.internal.checks.GuardedHandlers;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.StarterSettings;
import dev.semel.spring.internal.settings.WhenEnabled;
import dev.semel.spring.internal.web.DeclaredRoutes;
import dev.semel.spring.internal.web.OpenApiNotes;
import dev.semel.spring.internal.web.StandIns;
import org.slf4j.LoggerFactory;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.web.reactive.DispatcherHandler;

/** The filter on WebFlux, and what it needs around the dispatcher. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(DispatcherHandler.class)
@Conditional(WhenEnabled.class)
class WebFilterConfiguration {
  @Bean
  GuardWebFilter semelFilter(ObjectProvider<ReactiveGuard> guard, Environment environment) {
    return new GuardWebFilter(
        guard, SemelProperties.peek(environment, StarterSettings.FILTER_ORDER));
  }

  @Bean
  ReactiveGuard semelGuard(
      Engine engine,
      SemelProperties properties,
      DeclaredRoutes declared,
      Dispatch dispatch,
      ApplicationContext context) {
    var guard = new ReactiveGuard(engine, properties.config(), declared, dispatch, context);
    if (guard.guardsNothing()) {
      LoggerFactory.getLogger(ReactiveGuard.class)
          .info(
              "Semel guards no request yet. Set semel.paths=/api/**, or put @Idempotent on a"
                  + " handler.");
    }
    return guard;
  }

  @Bean
  Records semelRecords(Engine engine) {
    return new HttpRecords(engine.operator());
  }

  @Bean
  ErrorRecorder semelErrorRecorder() {
    return new ErrorRecorder();
  }

  @Bean
  HandlerWatch.FirstMapping semelDispatchWatch() {
    return new HandlerWatch.FirstMapping();
  }

  @Bean
  Dispatch semelDispatch(ApplicationContext context) {
    return Dispatch.of(context);
  }

  @Bean
  DeclaredRoutes semelDeclaredRoutes(
      Dispatch dispatch, SemelProperties properties, Engine engine, Environment environment) {
    return new DeclaredRoutes(
        dispatch.handlers(),
        properties.config(),
        environment,
        route -> {
          ReactiveGuard.refuseIfTransactional(route);
          route.check(engine);
        });
  }

  @Bean
  GuardedHandlers semelGuardedHandlers(DeclaredRoutes routes) {
    return routes::guarded;
  }

  @Bean
  @Lazy(false)
  StandIns semelStandIns(
      Dispatch dispatch, DeclaredRoutes declared, ReactiveGuard guard, Engine engine) {
    return new StandIns(dispatch.handlers(), declared, guard::configuredRoute, engine);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({DispatcherHandler.class, GlobalOpenApiCustomizer.class})
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  @Conditional(WhenEnabled.class)
  static class WithSpringdoc {
    @Bean
    GlobalOpenApiCustomizer semelOpenApi(
        ObjectProvider<ReactiveGuard> guard, ObjectProvider<DeclaredRoutes> declared) {
      return api ->
          new OpenApiNotes(guard.getObject()::configuredRoute, declared.getObject()).addTo(api);
    }

    @Bean
    ParameterCustomizer semelOpenApiParameters() {
      return OpenApiNotes::describeParameter;
    }
  }
}
