package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.spring.internal.WhenEnabled;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The endpoint's HTTP side, if the application exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication
@Conditional(WhenEnabled.class)
class WebEndpointConfiguration {
  /** A test slice has no resolver, and serves no endpoint. */
  @Bean
  @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
  RecordsWebEndpoint semelWebEndpoint(
      RecordsEndpoint endpoint, Engine engine, ObjectProvider<EndpointAccessResolver> access) {
    return new RecordsWebEndpoint(
        endpoint,
        engine,
        access.stream()
            .noneMatch(
                each -> each.accessFor(RecordsEndpoint.ID, Access.NONE) == Access.UNRESTRICTED));
  }

  @Bean
  @ConditionalOnAvailableEndpoint(endpoint = RecordsEndpoint.class, exposure = EndpointExposure.WEB)
  BrowserRules semelBrowserRules(
      ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
    return new BrowserRules(endpoints, environment);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({ConditionalOnAvailableEndpoint.class, DispatcherServlet.class})
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @Conditional(WhenEnabled.class)
  static class WithMvc {
    @Bean
    @ConditionalOnAvailableEndpoint(
        endpoint = RecordsEndpoint.class,
        exposure = EndpointExposure.WEB)
    MvcBrowserGuard semelBrowserGuard(BrowserRules rules) {
      return new MvcBrowserGuard(rules);
    }

    /** Actuator's handler mapping takes no interceptor but this kind. */
    @Bean
    @ConditionalOnAvailableEndpoint(
        endpoint = RecordsEndpoint.class,
        exposure = EndpointExposure.WEB)
    MappedInterceptor semelBrowserInterceptor(MvcBrowserGuard guard) {
      return new MappedInterceptor(null, guard);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  @Conditional(WhenEnabled.class)
  static class WithWebFlux {
    @Bean
    @ConditionalOnAvailableEndpoint(
        endpoint = RecordsEndpoint.class,
        exposure = EndpointExposure.WEB)
    ReactiveBrowserGuard semelBrowserGuard(BrowserRules rules) {
      return new ReactiveBrowserGuard(rules);
    }
  }
}
