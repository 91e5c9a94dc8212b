package dev.semel.spring.internal.webmvc;

import dev.semel.spring.internal.operators.EndpointRequests;
import dev.semel.spring.internal.operators.RecordsEndpoint;
import dev.semel.spring.internal.settings.WhenEnabled;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** What the operators' endpoint needs in Spring MVC, if the application exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass({ConditionalOnAvailableEndpoint.class, DispatcherServlet.class})
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Conditional(WhenEnabled.class)
class MvcEndpointConfiguration {
  @Bean
  @ConditionalOnAvailableEndpoint(endpoint = RecordsEndpoint.class, exposure = EndpointExposure.WEB)
  MvcBrowserGuard semelBrowserGuard(EndpointRequests rules) {
    return new MvcBrowserGuard(rules);
  }

  /** Actuator's handler mapping takes no interceptor but this kind. */
  @Bean
  @ConditionalOnAvailableEndpoint(endpoint = RecordsEndpoint.class, exposure = EndpointExposure.WEB)
  MappedInterceptor semelBrowserInterceptor(MvcBrowserGuard guard) {
    return new MappedInterceptor(null, guard);
  }
}
