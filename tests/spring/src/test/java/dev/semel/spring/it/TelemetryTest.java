package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static dev.semel.spring.it.Payouts.MAIL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.semel.memory.MemoryStore;
import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.servlet.Records;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Spans from a real tracer, and meters as Prometheus scrapes them. */
class TelemetryTest {
  private static final List<MutableSpan> spans = new CopyOnWriteArrayList<>();

  @RestController
  static class Traced {
    private final Payouts payouts;

    Traced(Payouts payouts) {
      this.payouts = payouts;
    }

    @Bean
    static SpanHandler collector() {
      return new SpanHandler() {
        @Override
        public boolean end(TraceContext context, MutableSpan span, Cause cause) {
          return spans.add(span);
        }
      };
    }

    /** It puts spans of its own between the request's and the guard. */
    @Bean
    static SecurityFilterChain open(HttpSecurity http) throws Exception {
      return http.csrf(AbstractHttpConfigurer::disable).build();
    }

    @PostMapping("/pay/steps")
    String steps() {
      return payouts.failAt(MAIL).reference();
    }

    @PostMapping({"/pay/log", "/open/log"})
    String log() {
      return String.valueOf(MDC.get("semel.reference"));
    }

    @PostMapping({"/pay/later", "/open/later"})
    Callable<String> later() {
      return this::log;
    }

    @PostMapping("/pay/stream")
    StreamingResponseBody stream() {
      return out -> out.write(log().getBytes(UTF_8));
    }
  }

  @AutoClose
  static final App app =
      new App(
          List.of(Payouts.class, Traced.class),
          "features=actuator,security,tracing,prometheus",
          "semel.paths=/pay/**",
          "semel.missing-key=reject",
          "semel.sweep-interval=50ms",
          "spring.task.execution.pool.core-size=1",
          "management.tracing.propagation.type=b3",
          "management.tracing.sampling.probability=1",
          "management.endpoints.web.exposure.include=semel,prometheus",
          "management.endpoint.semel.access=unrestricted");

  private record Sent(Answer answer, String trace) {
    MutableSpan span() {
      return until(
              () -> all().stream().filter(span -> span.tag("http.url") != null).toList(),
              found -> !found.isEmpty())
          .get(0);
    }

    List<MutableSpan> all() {
      return spans.stream().filter(span -> trace.equals(span.traceId())).toList();
    }
  }

  /** In B3's format, so that only the tracer can know the id: Semel reads W3C's header itself. */
  private static Sent traced(Http request) {
    String trace = "1" + UUID.randomUUID().toString().replace("-", "").substring(1);
    return new Sent(request.header("b3", trace + "-00f067aa0ba902b7-1").send(), trace);
  }

  private static String scrape(App node) {
    return Http.get(node.port(), "/actuator/prometheus").send().text();
  }

  @Test
  void spanOfRequestHasTheDecisionAndTheReference() {
    Http request = app.post("/pay/log");
    Sent first = traced(request);
    List<MutableSpan> own =
        List.of(first.span(), traced(request).span(), traced(request.json("{}")).span());

    assertThat(own)
        .extracting(span -> span.tag("semel.outcome"))
        .containsExactly("run", "replay", "key-reused");
    assertThat(own)
        .extracting(span -> span.tag("semel.reference"))
        .containsOnly(first.answer.text());
    assertThat(traced(request.header("Idempotency-Key")).span().tag("semel.outcome"))
        .isEqualTo("key-missing");
    assertThat(traced(app.post("/open/log")).span().tag("semel.outcome")).isNull();
    assertThat(scrape(app)).doesNotContain(first.answer.text());
  }

  @Test
  void mdcHasTheReferenceInAsyncHandlersAndNotAfterThem() {
    for (String path : List.of("/pay/later", "/pay/stream")) {
      Sent sent = traced(app.post(path));

      assertThat(sent.answer.text()).isEqualTo(sent.span().tag("semel.reference"));
      assertThat(app.post("/open/later").send().text()).isEqualTo("null");
    }
  }

  @Test
  void eachStepIsSpanAndTheUnsettledRunNamesItsTrace() {
    Sent sent = traced(app.post("/pay/steps"));
    String operation =
        until(
                () ->
                    sent.all().stream()
                        .filter(span -> span.tag("semel.step.name") != null)
                        .toList(),
                steps -> steps.size() == 4)
            .get(0)
            .tag("semel.reference");

    assertThat(sent.span().tag("semel.outcome")).isEqualTo("outcome-unknown");
    assertThat(sent.span().tag("semel.route")).isEqualTo("/pay/**");
    assertThat(sent.all())
        .filteredOn(span -> operation.equals(span.tag("semel.reference")))
        .extracting(
            span -> span.tag("semel.step.name"),
            span -> span.tag("semel.step.kind"),
            span -> span.tag("semel.step.ending"),
            span -> span.error() != null)
        .containsExactly(
            tuple("open", "idempotent", "ran", false),
            tuple("bonus", "idempotent", "failed", true),
            tuple("charge", "idempotent", "ran", false),
            tuple(MAIL, "at-most-once", "in-doubt", true));
    assertThat(
            Http.get(app.port(), "/actuator/semel/" + operation)
                .send()
                .json()
                .get("traceId")
                .asText())
        .isEqualTo(sent.trace);
  }

  @Test
  void gaugesFollowTheListAndNoMeterNamesStep() {
    Records records = app.bean(Records.class);
    records.unsettled(null, 100).records().forEach(run -> records.forget(run.reference()));
    Payouts.CutOff run = app.bean(Payouts.class).failAt("charge");

    assertThat(until(() -> scrape(app), text -> text.contains("\nsemel_records_unsettled 1.0")))
        .contains("semel_runs_unsettled_total{route=\"payout\"}");
    until(() -> !scrape(app).contains("\nsemel_records_unsettled_age_seconds 0.0\n"));
    records.resume(run.reference());
    app.bean(Payouts.class).whenFinished(run);

    assertThat(until(() -> scrape(app), text -> text.contains("\nsemel_records_unsettled 0.0")))
        .contains(
            "semel_runs_resumed_total{by=\"node\",route=\"payout\"}",
            "semel_steps_seconds_count{ending=\"skipped\",route=\"payout\"}",
            "semel_steps_seconds_count{ending=\"failed\",route=\"payout\"}")
        .doesNotContain("charge", "semel_step_");
  }

  /** A store that cannot count its list. */
  static class OwnStore {
    @Bean
    Store store() {
      Store inner = MemoryStore.create();
      return (Store)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Store.class},
              (proxy, method, arguments) ->
                  method.getName().matches("totals|page")
                      ? CompletableFuture.failedFuture(
                          new StoreException(StoreException.Kind.REFUSED, "the list is down"))
                      : method.invoke(inner, arguments));
    }
  }

  @Test
  void listThatCannotBeReadIsNotCountedAsZero() {
    try (var own =
        new App(
            OwnStore.class,
            "features=actuator,prometheus",
            "management.endpoints.web.exposure.include=semel,prometheus",
            "management.endpoint.semel.access=read-only")) {
      assertThat(Http.get(own.port(), "/actuator/semel").send().status()).isEqualTo(503);
      assertThat(scrape(own))
          .contains("semel_records_unsettled NaN", "semel_records_unsettled_age_seconds NaN");
    }
  }

  @Test
  void alertRulesOfTheManualFireOnTheNamesThatAreScraped(@TempDir Path folder) throws IOException {
    String rules =
        Files.readString(Path.of("../../docs/operations.md"))
            .replaceFirst("(?s).*?```yaml\n(groups:.*?)```.*", "$1");
    String cases = Files.readString(Path.of("../spring/src/test/resources/alerts-test.yml"));
    Path rulesFile = Files.writeString(folder.resolve("alerts.yml"), rules);
    Path casesFile = Files.writeString(folder.resolve("alerts-test.yml"), cases);
    app.post("/pay/throw").send();

    assertThat(Child.run(List.of("promtool", "check", "rules", rulesFile.toString())))
        .contains("SUCCESS");
    assertThat(Child.run(List.of("promtool", "test", "rules", casesFile.toString())))
        .contains("SUCCESS");
    assertThat(found("(?m)^semel_\\w+", scrape(app))).containsAll(found("semel_\\w+", rules));
    assertThat(found("alertname: \\w+", cases)).hasSameSizeAs(found("alert: \\w+", rules));
  }

  private static Set<String> found(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }
}
