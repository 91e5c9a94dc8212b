package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Listener;
import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdempotencyFilterBuilderTest {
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
