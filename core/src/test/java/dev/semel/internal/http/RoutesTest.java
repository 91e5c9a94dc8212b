package dev.semel.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
  private final Config config = new Config();

  @ParameterizedTest
  @CsvSource({
    "POST,/api,/api/**",
    "POST,/api/orders/7,/api/orders/**",
    "POST,/api/orders/7/pay/,/api/orders/{id}/pay",
    "POST,/api/files/a.csv,/api/files/*.csv",
    "POST,/api/orders/search,",
    "POST,/api/public/sign-in,",
    "POST,/api/public/hook,/api/public/hook",
    "POST,/apis,",
    "PUT,/api/orders/7,",
    "POST,/api/orders/7/lines,/api/orders/**",
    "DELETE,/api/orders/7/lines,/api/orders/*/lines",
    "PATCH,/api/orders/7/notes,",
    "PUT,/api/files/a.csv,/api/files/*.csv",
    "GET,/api,"
  })
  void mostSpecificPatternWins(String method, String path, String pattern) {
    config.set("paths", "/api/**");
    config.set("exclude-paths", "/**/search, /api/public/**");
    config.set("routes.a.paths", "/api/orders/**, /api/files/*.csv");
    config.set("routes.b.paths", "/api/orders/{id}/pay, /api/public/hook");
    config.set("routes.c.paths", "/api/files/*.csv");
    config.set("routes.c.methods", "PUT");
    config.set("routes.d.paths", "/api/orders/*/lines");
    config.set("routes.d.methods", "DELETE");
    config.set("routes.e.paths", "/api/orders/*/notes");
    config.set("routes.e.methods", "POST");

    Route route = new Routes(config).find(method, PathPattern.split(path));
    assertThat(route == null ? null : route.pattern.text()).isEqualTo(pattern);
  }
}
