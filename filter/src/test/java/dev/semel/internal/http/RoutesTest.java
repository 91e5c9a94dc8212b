package dev.semel.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.PathPattern;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.IdempotencyFilterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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

    Route route = new Routes(config).find(method, PathPattern.split(path));
    assertThat(route == null ? null : route.pattern.text()).isEqualTo(pattern);
  }

  @Test
  void contradictionsStopStartUp() {
    expectRefusal("has no paths", filter -> filter.route("a", route -> route.scope("global")));
    expectRefusal("needs 'scope'", filter -> filter.keyFields("id"));
    expectRefusal(
        "Two routes",
        filter ->
            filter
                .route("a", route -> route.paths("/x/*"))
                .route("b", route -> route.paths("/x/{id}")));
    expectRefusal(
        "whole filter", filter -> filter.route("a", route -> route.listener(new Listener() {})));
    expectRefusal(
        "implements dev.semel.Listener", filter -> filter.set("listener", "java.lang.Object"));
  }

  @Test
  void missingStoreNamesItsArtifact() {
    expectRefusal("'store' is not set", filter -> {});
    expectRefusal("dev.semel:semel-memory-store", filter -> filter.store("memory"));
    expectRefusal("dev.semel:semel-redis-store", filter -> filter.store("REDISS://:s3cret@host"));
    expectRefusal("Did you mean 'redis'", filter -> filter.store("redos://:s3cret@host"));
    expectRefusal("such as redis://", filter -> filter.store("s3cret@host:6379"));
  }

  @Test
  void builderHasMethodForEverySetting() {
    List<String> methods =
        Stream.of(IdempotencyFilterBuilder.class.getMethods())
            .map(method -> method.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
            .toList();

    assertThat(methods)
        .containsAll(
            Settings.all().stream()
                .filter(setting -> !Settings.ONLY_FOR_OPERATIONS.contains(setting))
                .map(Setting::name)
                .toList());
  }

  private static void expectRefusal(String words, Consumer<IdempotencyFilterBuilder> settings) {
    assertThatThrownBy(
            () -> {
              IdempotencyFilterBuilder builder = IdempotencyFilter.builder();
              settings.accept(builder);
              builder.build();
            })
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("s3cret");
  }
}
