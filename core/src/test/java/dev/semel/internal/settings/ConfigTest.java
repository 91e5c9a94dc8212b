package dev.semel.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private final Config config = new Config();

  @ParameterizedTest
  @CsvSource({"500ms,PT0.5S", "' 30 S ',PT30S", "5m,PT5M", "24H,PT24H", "7d,P7D", "pt1m30s,PT90S"})
  void readsDurations(String text, Duration expected) {
    config.set(" Retention ", text);
    assertThat(config.get(Settings.RETENTION)).isEqualTo(expected);
  }

  @Test
  void readsSizesListsAndWordsAsPeopleTypeThem() {
    config.set("max-request", "64 kb");
    config.set("methods", "\r\n  post,\r\n  Put\r\n");
    config.set("missing-key", "HASH_BODY");
    config.set("retryable-statuses", "4XX, 503");

    assertThat(config.get(Settings.MAX_REQUEST)).isEqualTo(65_536);
    assertThat(config.get(Settings.METHODS)).containsExactly("POST", "PUT");
    assertThat(config.is(Settings.MISSING_KEY, "hash-body")).isTrue();
    assertThat(config.get(Settings.RETRYABLE_STATUSES))
        .isEqualTo(new Statuses(Set.of(503), Set.of(4)));
  }

  @ParameterizedTest
  @CsvSource({
    "retension,1h,Did you mean 'retention'",
    "missing-key,rejcet,Did you mean 'reject'",
    "lease,30,such as 500ms",
    "lease,0s,between 300ms",
    "retention,999999999999999d,such as 500ms",
    "max-request,10 MiB,such as 64KB",
    "methods,GET,one of POST",
    "paths,/orders/:id/pay,is not a pattern",
    "paths,/orders/<int:id>,is not a pattern",
    "paths,api/**,such as /orders",
    "namespace,a{b},letters",
    "routes.a.store,memory,whole filter",
    "routes.a.waitt,1s,In route 'a'",
    "route.a.wait,1s,routes.<name>.<setting>",
    "encryption-keys,s3cret,openssl rand"
  })
  void slipNamesItsCure(String name, String value, String cure) {
    assertThatThrownBy(() -> config.set(name, value))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(cure)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void anyValueParsesOrIsRefused() {
    var random = new Random(5);
    List<String> pieces =
        List.of(
            "1",
            "99999999999",
            "-",
            "s",
            "d",
            "KB",
            "P",
            "T",
            ",",
            "/",
            "*",
            "{",
            "x",
            " ",
            "=",
            ".");
    for (int i = 0; i < 20_000; i++) {
      Setting<?> setting = Settings.all().get(i % Settings.all().size());
      String text =
          Stream.generate(() -> pieces.get(random.nextInt(pieces.size())))
              .limit(random.nextInt(5))
              .collect(Collectors.joining());
      try {
        config.set(setting, text);
        assertThat(config.get(setting)).isNotNull();
      } catch (SettingException e) {
        assertThat(e).hasMessageContaining(setting.name());
      }
    }
  }

  @Test
  void routeInheritsWhatItDoesNotSet() {
    config.set("routes.Hooks.retention", "7d");
    config.set("wait", "3s");

    assertThat(config.route("hooks").get(Settings.WAIT)).hasSeconds(3);
    assertThat(config.route("hooks").get(Settings.RETENTION)).hasDays(7);
    assertThat(config.get(Settings.RETENTION)).hasHours(24);
  }

  @Test
  void manualListsEverySettingAsItIs() throws IOException {
    List<String> rows =
        Settings.all().stream()
            .map(
                s ->
                    "| `%s` | %s | %s | %s |"
                        .formatted(
                            s.name(),
                            s.fallback().isEmpty() ? "none" : "`" + s.fallback() + "`",
                            s.perRoute() ? "yes" : "no",
                            s.description()))
            .toList();
    Files.write(Path.of("target/settings-table.md"), rows);

    assertThat(Files.readString(Path.of("../docs/settings.md")))
        .as("the table that is in target/settings-table.md")
        .contains("|---|\n" + String.join("\n", rows) + "\n\n");
  }
}
