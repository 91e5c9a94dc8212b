package dev.semel.gateway;

import static dev.semel.gateway.GatewaySettings.CLIENT_TIMEOUT;
import static dev.semel.gateway.GatewaySettings.CONNECT_TIMEOUT;
import static dev.semel.gateway.GatewaySettings.HOST;
import static dev.semel.gateway.GatewaySettings.KEEP_ALIVE;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_ACCESS;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_HOST;
import static dev.semel.gateway.GatewaySettings.MANAGEMENT_PORT;
import static dev.semel.gateway.GatewaySettings.PORT;
import static dev.semel.gateway.GatewaySettings.TIMEOUT;
import static dev.semel.gateway.GatewaySettings.TLS_CERT;
import static dev.semel.gateway.GatewaySettings.TLS_KEY;

import dev.semel.internal.settings.Settings;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.web.reactive.context.StandardReactiveWebEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** The options as Spring reads them. The rest is in {@code gateway.properties}. */
final class SpringProperties {
  private static final String CLIENT = "spring.cloud.gateway.server.webflux.httpclient.";
  private static final String BUNDLE = "spring.ssl.bundle.pem.gateway.";

  /** Above the minute for which many load balancers keep an idle connection. */
  private static final Duration LEAST_IDLE_TIME = Duration.ofSeconds(75);

  private SpringProperties() {}

  /** Without Spring's own variables and files, which may be meant for another program. */
  static ConfigurableEnvironment of(Options options) {
    Map<String, Object> values = new HashMap<>();
    options.guard().forEach((name, text) -> values.put("semel." + name, text));
    values.put("spring.config.location", "classpath:/gateway.properties");
    // So gateways in front of different services do not share a namespace unawares.
    values.put(
        "spring.application.name",
        "gateway to "
            + options.get(GatewaySettings.UPSTREAM).stream()
                .map(URI::getAuthority)
                .sorted()
                .findFirst()
                .orElseThrow());
    values.put("server.address", options.get(HOST).getHostAddress());
    values.put("server.port", options.get(PORT));
    values.put("management.server.address", options.get(MANAGEMENT_HOST).getHostAddress());
    values.put("management.server.port", options.get(MANAGEMENT_PORT));
    values.put("management.endpoint.semel.access", options.get(MANAGEMENT_ACCESS));
    values.put(
        "spring.lifecycle.timeout-per-shutdown-phase",
        options.get(Settings.SHUTDOWN_WAIT).toString());
    values.put(
        "server.netty.idle-timeout",
        Collections.max(List.of(LEAST_IDLE_TIME, options.get(CLIENT_TIMEOUT))).toString());
    if (options.get(TLS_CERT).isPresent()) {
      values.put("server.ssl.bundle", "gateway");
      values.put("server.http2.enabled", true);
      values.put(BUNDLE + "keystore.certificate", "file:" + options.get(TLS_CERT).orElseThrow());
      values.put(BUNDLE + "keystore.private-key", "file:" + options.get(TLS_KEY).orElseThrow());
      values.put(BUNDLE + "keystore.verify-keys", true);
      values.put(BUNDLE + "reload-on-update", true);
    }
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
