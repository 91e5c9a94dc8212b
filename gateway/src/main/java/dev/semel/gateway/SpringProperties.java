package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.CONNECT_TIMEOUT;
import static dev.semel.gateway.GatewaySettings.HOST;
import static dev.semel.gateway.GatewaySettings.KEEP_ALIVE;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_ACCESS;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_HOST;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_PORT;
import static dev.semel.gateway.GatewaySettings.PORT;
import static dev.semel.gateway.GatewaySettings.TIMEOUT;

import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.web.reactive.context.StandardReactiveWebEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** The options as Spring reads them. The rest is in {@code gateway.properties}. */
final class SpringProperties {
  private static final String CLIENT = "spring.cloud.gateway.server.webflux.httpclient.";

  private SpringProperties() {}

  /** Without Spring's own variables and files, which may be meant for another program. */
  static ConfigurableEnvironment of(Options options) {
    Map<String, Object> values = new HashMap<>();
    options.guard().forEach((name, text) -> values.put("semel." + name, text));
    values.put("spring.config.location", "classpath:/gateway.properties");
    values.put("server.address", options.get(HOST).getHostAddress());
    values.put("server.port", options.get(PORT));
    values.put("management.server.address", options.get(MANAGEMENT_HOST).getHostAddress());
    values.put("management.server.port", options.get(MANAGEMENT_PORT));
    values.put(
        "management.endpoint.semel.access",
        options
            .get(MANAGEMENT_ACCESS)
            .orElse(
                options.get(MANAGEMENT_HOST).isLoopbackAddress() ? "unrestricted" : "read-only"));
    values.put(CLIENT + "response-timeout", options.get(TIMEOUT).toString());
    values.put(
        CLIENT + "connect-timeout",
        Math.min(options.get(CONNECT_TIMEOUT).toMillis(), Integer.MAX_VALUE));
    values.put(CLIENT + "pool.type", options.get(KEEP_ALIVE).isZero() ? "disabled" : "elastic");
    values.put(CLIENT + "pool.max-idle-time", options.get(KEEP_ALIVE).toString());

    var environment = new StandardReactiveWebEnvironment();
    String variables = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    environment.getPropertySources().replace(variables, new MapPropertySource(variables, Map.of()));
    environment.getPropertySources().addFirst(new MapPropertySource("options", values));
    return environment;
  }
}
