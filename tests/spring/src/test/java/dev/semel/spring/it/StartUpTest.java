package dev.semel.spring.it;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Decision;
import dev.semel.Listener;
import dev.semel.internal.settings.Config;
import dev.semel.internal.settings.Settings;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Tier;
import dev.semel.servlet.Caller;
import dev.semel.servlet.CallerResolver;
import dev.semel.servlet.Finding;
import dev.semel.servlet.ProblemWriter;
import dev.semel.servlet.Reconciler;
import dev.semel.servlet.Reply;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.settings.SemelProperties;
import dev.semel.store.Store;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@ExtendWith(OutputCaptureExtension.class)
@Tag(Tier.QUICK)
class StartUpTest {
  @RestController
  static class Unannotated {
    @Autowired App.Runs runs;

    @PostMapping("/orders")
    String order() {
      throw new IllegalStateException(runs.next());
    }
  }

  @Test
  void withNoPathsNothingIsGuardedAndTheEndpointIsClosed(CapturedOutput output) {
    try (var app =
        new App(
            Unannotated.class,
            "features=actuator",
            "management.endpoints.web.exposure.include=*")) {
      Http request = app.post("/orders");

      assertThat(App.outcomes(request, request)).containsExactly("500", "500");
      assertThat(output.getAll())
          .containsOnlyOnce("Set semel.paths")
          .containsOnlyOnce("guards this JVM alone");
      assertThat(Http.get(app.port(), "/actuator").send().text())
          .contains("health")
          .doesNotContain("semel");
    }
  }

  static class Hooked {
    final List<Decision> heard = new CopyOnWriteArrayList<>();

    @Bean
    Store store() {
      return MemoryStore.create();
    }

    @Bean
    CallerResolver callers() {
      return request -> Caller.named(requireNonNullElse(request.getHeader("X-Shop"), "main"));
    }

    @Bean
    ProblemWriter problems() {
      return (problem, request, response) -> response.getWriter().print("own " + problem.code());
    }

    @Bean
    Reconciler reconciler() {
      return (attempt, request) -> Finding.done(Reply.of(202));
    }

    @Bean
    Listener listener() {
      return new Listener() {
        @Override
        public void decided(Decision decision, String route, String reference) {
          heard.add(decision);
        }
      };
    }
  }

  @Test
  void storeAndHooksAreBeans() {
    try (var app =
        new App(
            List.of(Unannotated.class, Hooked.class),
            "semel.routes.myOrders.paths[0]=/orders",
            "semel.routes.my-orders.missingKey= REJECT ",
            "semel.store=nonsense")) {
      Http request = app.post("/orders");

      assertThat(App.outcomes(request, request, request.header("X-Shop", "other")))
          .containsExactly("500", "202 replay", "500");
      assertThat(request.header("Idempotency-Key").send().text()).isEqualTo("own key-missing");
      assertThat(app.bean(Hooked.class).heard)
          .containsExactly(Decision.RUN, Decision.REPLAY, Decision.RUN, Decision.KEY_MISSING);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "semel.retension=1d|Did you mean 'semel.retention'?",
        "semel.routes.a.leese=1s|Did you mean 'semel.routes.a.lease'?",
        "semel.route.a.paths=/a|semel.routes.<name>.<setting>",
        "semel.routes.a.store=memory|Set it outside the route",
        "semel.lease=soon|such as 500ms",
        "semel.enabled=flase|Did you mean 'false'?",
        "semel.store=datasource|needs one DataSource bean"
      })
  void mistakeStopsStartUpWithItsCure(String property, String cure, CapturedOutput output) {
    assertThatThrownBy(() -> App.plain(List.of(), property).close())
        .isInstanceOf(RuntimeException.class);

    assertThat(output.getAll()).contains("APPLICATION FAILED TO START", cure);
  }

  @Test
  void badAnnotationStopsStartUp(CapturedOutput output) {
    assertThatThrownBy(() -> new App(Orders.class, "duplicates=rejcet").close())
        .isInstanceOf(RuntimeException.class);

    assertThat(output.getAll())
        .contains("APPLICATION FAILED TO START", "#strict", "Did you mean 'reject'?");
  }

  @Test
  void environmentVariablesAreReadAndStrangersAmongThemIgnored() {
    Config config =
        fromVariables(
            Map.of(
                "SEMEL_MISSING_KEY",
                "pass",
                "SEMEL_HASHWINDOW",
                "1m",
                "SEMEL_ROUTES_PAY_MAX_RUN",
                "2m",
                "SEMEL_REDIS_PASSWORD",
                "x",
                "SEMEL_PORT",
                "80"));

    assertThat(config.get(Settings.MISSING_KEY)).isEqualTo("pass");
    assertThat(config.get(Settings.HASH_WINDOW)).hasMinutes(1);
    assertThat(config.route("pay").get(Settings.MAX_RUN)).hasMinutes(2);
    assertThatThrownBy(() -> fromVariables(Map.of("SEMEL_STOER", "memory")))
        .hasMessageContaining("'semel.store'");
  }

  private static Config fromVariables(Map<String, Object> variables) {
    var environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
    return new SemelProperties(environment).config();
  }

  @Test
  void annotationHasEverySettingOfRoute() {
    assertThat(
            Stream.of(Idempotent.class.getDeclaredMethods())
                .map(
                    method -> method.getName().replace("waitFor", "wait").toLowerCase(Locale.ROOT)))
        .containsExactlyInAnyOrderElementsOf(
            Settings.all().stream()
                .filter(setting -> setting.perRoute() && !setting.name().endsWith("paths"))
                .filter(setting -> !Settings.ONLY_FOR_OPERATIONS.contains(setting))
                .map(setting -> setting.name().replace("-", ""))
                .toList());
  }

  @Test
  void ideMetadataHasEveryPropertyAndHintsThatParse() {
    JsonNode file =
        getClass()
            .getClassLoader()
            .resources("META-INF/spring-configuration-metadata.json")
            .map(
                url ->
                    Io.get(
                        () -> {
                          try (InputStream in = url.openStream()) {
                            return new ObjectMapper().readTree(in);
                          }
                        }))
            .filter(found -> found.at("/properties/0/name").asText().startsWith("semel."))
            .findFirst()
            .orElseThrow();

    assertThat(file.get("properties").findValuesAsText("name"))
        .contains("semel.enabled", "semel.lock-wait", "semel.routes")
        .containsAll(Settings.all().stream().map(setting -> "semel." + setting.name()).toList());
    Map<String, List<String>> hints = new TreeMap<>();
    file.get("hints")
        .forEach(hint -> hints.put(hint.get("name").asText(), hint.findValuesAsText("value")));
    assertThat(hints)
        .containsEntry("semel.missing-key", List.of("hash-body", "reject", "pass"))
        .containsKeys("semel.store", "semel.listener");
    hints.forEach(
        (name, values) -> values.forEach(value -> new Config().set(name.substring(6), value)));
  }
}
