package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.spring.internal.settings.WhenEnabled;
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

/** The endpoint's HTTP side, if the application exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication
@Conditional(WhenEnabled.class)
class WebEndpointConfiguration {
  @Bean
  AllFields semelEndpointFields() {
    return new AllFields();
  }

  /** A test slice has no resolver, and serves no endpoint. */
  @Bean
  @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
  RecordsWebEndpoint semelWebEndpoint(
      Engine engine, ObjectProvider<EndpointAccessResolver> access) {
    return new RecordsWebEndpoint(
        engine,
        access.stream()
            .noneMatch(
                each -> each.accessFor(RecordsEndpoint.ID, Access.NONE) == Access.UNRESTRICTED));
  }

  @Bean
  @ConditionalOnAvailableEndpoint(endpoint = RecordsEndpoint.class, exposure = EndpointExposure.WEB)
  EndpointRequests semelEndpointRequests(
      ObjectProvider<PathMappedEndpoints> endpoints, Environment environment) {
    return new EndpointRequests(endpoints, environment);
  }
}
