package dev.semel.spring.internal.webmvc;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.http.Route;
import dev.semel.servlet.CallerResolver;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.Records;
import dev.semel.servlet.internal.Framework;
import dev.semel.servlet.internal.Guard;
import dev.semel.servlet.internal.HttpRecords;
import dev.semel.spring.internal.checks.GuardedHandlers;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.StarterSettings;
import dev.semel.spring.internal.settings.WhenEnabled;
import dev.semel.spring.internal.web.DeclaredRoutes;
import dev.semel.spring.internal.web.MethodSecurity;
import dev.semel.spring.internal.web.OpenApiNotes;
import dev.semel.spring.internal.web.StandIns;
import org.slf4j.LoggerFactory;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** The filter, and the hooks that are beans. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Conditional(WhenEnabled.class)
@Import(GuardFilter.Registration.class)
class FilterConfiguration {

  @Bean
  @Lazy(false)
  Guard semelGuard(SemelProperties properties, Engine engine, ApplicationContext context) {
    Guard guard =
        Guard.within(
            context.getBeanProvider(Framework.class).getIfAvailable(() -> Framework.NONE),
            engine,
            properties.config(),
            context.getBeanProvider(CallerResolver.class).getIfAvailable(),
            context.getBeanProvider(ProblemWriter.class).getIfAvailable(),
            context.getBeanProvider(Reconciler.class).getIfAvailable());
    if (guard.guardsNothing()) {
      LoggerFactory.getLogger(Guard.class)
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

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DispatcherServlet.class)
  @Conditional(WhenEnabled.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class WithMvc {
    @Bean
    ThrowWatch semelThrowWatch() {
      return new ThrowWatch();
    }

    @Bean
    WebMvcConfigurer semelAsyncRuns() {
      return new AsyncRuns();
    }

    @Bean
    DispatchWatch semelDispatchWatch() {
      return new DispatchWatch();
    }

    /** An application that only has operations is left as it is. */
    @Bean
    @Lazy(false)
    SmartInitializingSingleton semelAdapterWatches(
        Guard guard, ObjectProvider<RequestMappingHandlerAdapter> adapters) {
      return () ->
          adapters.stream()
              .filter(any -> !guard.guardsNothing())
              .forEach(
                  adapter -> {
                    ArgumentWatch.addTo(adapter);
                    ResultWatch.addTo(adapter);
                  });
    }

    @Bean
    Mappings semelMappings(ApplicationContext context) {
      return Mappings.of(context);
    }

    @Bean
    @Lazy(false)
    StandIns semelStandIns(
        Mappings mappings, DeclaredRoutes declared, Guard guard, Environment environment) {
      String servletPath = environment.getProperty("spring.mvc.servlet.path", "");
      return new StandIns(
          mappings.handlers(),
          declared,
          (method, pattern) -> guard.configuredRoute(method, servletPath + "/" + pattern),
          guard.engine());
    }

    @Bean
    GuardedHandlers semelGuardedHandlers(DeclaredRoutes routes) {
      return routes::guarded;
    }

    @Bean
    DeclaredRoutes semelDeclaredRoutes(
        Mappings mappings, SemelProperties properties, Engine engine, Environment environment) {
      // First the properties alone, so that no annotation is blamed for what it inherits.
      Route.checkDefaults(properties.config(), engine);
      return new DeclaredRoutes(
          mappings.handlers(), properties.config(), environment, route -> route.check(engine));
    }

    @Bean
    Framework semelFramework(Mappings mappings, DeclaredRoutes routes, ApplicationContext context) {
      MethodSecurity security = MethodSecurity.of(context);
      int order = SemelProperties.peek(context.getEnvironment(), StarterSettings.FILTER_ORDER);
      return new MvcFramework(
          routes,
          new Handlers(mappings.annotated()),
          new Dispatchers(context),
          new CorsAnswers(new Handlers(mappings), context, order),
          security.checks().isEmpty()
              ? request -> {}
              : new ReplayAuthorizer(new Handlers(mappings.annotated()), security, context),
          order < Ordered.LOWEST_PRECEDENCE || mappings.haveOwnInterceptors());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({DispatcherServlet.class, GlobalOpenApiCustomizer.class})
  @Conditional(WhenEnabled.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class WithSpringdoc {
    @Bean
    GlobalOpenApiCustomizer semelOpenApi(
        ObjectProvider<Guard> guard, ObjectProvider<DeclaredRoutes> declared) {
      return api ->
          new OpenApiNotes(guard.getObject()::configuredRoute, declared.getObject()).addTo(api);
    }

    @Bean
    ParameterCustomizer semelOpenApiParameters() {
      return OpenApiNotes::describeParameter;
    }
  }
}
