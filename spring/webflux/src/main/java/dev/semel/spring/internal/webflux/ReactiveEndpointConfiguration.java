package dev.semel.spring.internal.webflux;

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

/** What the operators' endpoint needs in WebFlux, if the application exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Conditional(WhenEnabled.class)
class ReactiveEndpointConfiguration {
  @Bean
  @ConditionalOnAvailableEndpoint(endpoint = RecordsEndpoint.class, exposure = EndpointExposure.WEB)
  ReactiveBrowserGuard semelBrowserGuard(EndpointRequests rules) {
    return new ReactiveBrowserGuard(rules);
  }
}
