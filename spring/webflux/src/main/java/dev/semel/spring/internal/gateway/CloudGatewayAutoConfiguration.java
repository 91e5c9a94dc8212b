package dev.semel.spring.internal.gateway;

import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.spring.internal.settings.StarterSettings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.cloud.gateway.config.HttpClientCustomizer;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.filter.NettyRoutingFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Active also with {@code semel.enabled=false}, when a client must still not forge the header. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(NettyRoutingFilter.class)
public class CloudGatewayAutoConfiguration {
  @Bean
  static RoutingWatch semelRoutingWatch(ObjectProvider<HttpClientProperties> client) {
    return new RoutingWatch(client);
  }

  @Bean
  UpstreamOutcome semelUpstreamOutcome() {
    return new UpstreamOutcome();
  }

  @Bean
  AcceptedCodings semelAcceptedCodings() {
    return new AcceptedCodings();
  }

  @Bean
  HttpClientCustomizer semelEarlyAnswers() {
    return client ->
        client.doOnRequest(
            (request, connection) -> {
              if (request.currentContextView().hasKey(UpstreamCall.class)) {
                connection.addHandlerLast(new EarlyAnswer());
              }
            });
  }

  @Bean
  DerivedKeyHeader semelDerivedKeyHeader(Environment environment) {
    return new DerivedKeyHeader(
        SemelProperties.peek(environment, StarterSettings.DERIVED_KEY_HEADER));
  }
}
