package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.micrometer.MicrometerListener;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.OperatorsServlet;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.net.URLEncoder;
import java.security.Principal;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The operators' page and the metrics in an application with no Spring. */
class OperatorsServletTest extends ContainerTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final int port = Io.freePort();

  private void start(Map<String, String> parameters) {
    IdempotencyFilter guard =
        Site.settings("paths=/pay/**")
            .store(SharedStores.named("memory"))
            .namespace(UUID.randomUUID().toString())
            .listener(new MicrometerListener(meters))
            .build();
    Filter signIn =
        (in, out, chain) ->
            chain.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) in) {
                  @Override
                  public Principal getUserPrincipal() {
                    return getHeader("X-User") == null ? null : () -> getHeader("X-User");
                  }
                },
                out);
    Filter failing =
        (in, out, chain) -> {
          throw new IllegalStateException("The provider timed out");
        };
    closing(
        Io.get(
            () ->
                container.start(
                    port,
                    (classes, context) -> {
                      context
                          .addFilter("sign-in", signIn)
                          .addMappingForUrlPatterns(null, true, "/*");
                      context.addFilter("guard", guard).addMappingForUrlPatterns(null, true, "/*");
                      context
                          .addFilter("failing", failing)
                          .addMappingForUrlPatterns(null, true, "/pay/*");
                      var servlet = context.addServlet("operators", new OperatorsServlet());
                      servlet.setInitParameters(parameters);
                      servlet.addMapping("/semel/*", "/pay/*");
                    })));
  }

  private Http asOlga(String rest) {
    return Http.get(port, "/semel" + rest).header("X-User", "olga");
  }

  @Test
  void isClosedUntilItsUsersAreNamed() {
    start(Map.of());

    assertThat(asOlga("").send())
        .satisfies(
            answer ->
                assertThat(answer.status() + answer.text())
                    .startsWith("403")
                    .contains("'roles' or 'users'"));
  }

  @Test
  void namedUserFindsExportsAndResolves() {
    start(Map.of(" Users", "ivan,\r\n olga"));
    Http payment = Http.post(port, "/pay/7").key("order-7").header("X-User", "ana");
    payment.send();
    JsonNode run = asOlga("?q=order-7").send().json().at("/records/0");
    Http resolve =
        asOlga("/" + run.path("reference").asText()).method("POST").json("{\"status\":201}");

    assertThat(asOlga("/").header("Accept", "text/html").send().header("Location"))
        .endsWith("page/index.html");
    assertThat(asOlga("/page/index.html").send().header("Content-Security-Policy"))
        .contains("default-src 'none'");
    assertThat(asOlga("/export/unsettled.csv").send().text().lines())
        .hasSize(2)
        .last()
        .asString()
        .contains(run.path("derivedKey").asText());
    assertThat(
            Stream.of(
                    resolve.header("X-User", "ana"),
                    resolve.header("X-User"),
                    resolve.header("Origin", "http://other.test"),
                    resolve.form("status=201"))
                .map(each -> each.send().status()))
        .containsExactly(403, 403, 403, 415);
    assertThat(resolve.send().text()).isEqualTo("{\"resolved\":true}");
    assertThat(payment.send().outcome()).isEqualTo("201 replay");
    assertThat(meters.getMetersAsString()).containsPattern("semel.*replay.*count=1");
  }

  @Test
  void searchTakesTextAsItIsPasted() {
    start(Map.of("users", "olga"));
    Stream.of("7", "order:7", "\"order 7\"", "\"a\\\"b\"")
        .forEach(key -> Http.post(port, "/pay/7").key(key).header("X-User", "ana").send());
    JsonNode run = search("order:7").path(0);
    String derivedKey = run.path("derivedKey").asText();

    assertThat(
            Stream.of(
                "key=order:7 status=503",
                "Idempotency-Key:order:7",
                "{\"key\":\"order:7\"}",
                "“order:7”?",
                "\u00A0order:7\u200B",
                "{\"reference\":" + run.path("reference") + "}",
                "derived=" + derivedKey,
                derivedKey.replace("-", "")))
        .allSatisfy(text -> assertThat(search(text)).as(text).containsExactly(run));
    assertThat(search("\"order 7\", \"a\\\"b\"")).hasSize(2).doesNotContain(search("7").path(0));
  }

  private JsonNode search(String text) {
    return asOlga("?q=" + URLEncoder.encode(text, UTF_8)).send().json().path("records");
  }

  @Test
  void changesTakeCellsAsTheCsvHasThem() {
    start(Map.of("users", "olga"));
    Http.post(port, "/pay/7").key("order-7").header("X-User", "ana").send();
    JsonNode run = search("order-7").path(0);
    String reference = run.path("reference").asText();
    String version = "'" + run.path("version").asText();

    assertThat(
            asOlga("/" + reference + "/resume")
                .method("POST")
                .json("{\"version\":\"" + version + "\"}")
                .send()
                .text())
        .contains("no steps");
    assertThat(
            asOlga("/all/forget")
                .method("POST")
                .json("{\"runs\":\"'" + reference + ":" + version + ",\"}")
                .send()
                .text())
        .contains("\"forgotten\":true");
  }

  @Test
  void misspeltNameIsRefusedAndChangesNothing() {
    start(Map.of("users", "olga"));
    Http.post(port, "/pay/7").key("order-7").header("X-User", "ana").send();
    String reference = search("order-7").path(0).path("reference").asText();

    assertThat(
            Stream.of(
                    asOlga("?kye=order-8"),
                    asOlga("/" + reference).method("POST").json("{\"status\":201,\"bdy\":\"{}\"}"))
                .map(Http::send))
        .allMatch(answer -> answer.status() == 400 && answer.text().matches(".*(kye|bdy).*"));
    assertThat(search("order-7")).hasSize(1);
    assertThat(asOlga("?key=order-7").send().text()).contains("'caller'");
  }

  @Test
  void readOnlyRefusesChanges() {
    start(Map.of("users", "olga", "read-only", "TRUE"));

    assertThat(asOlga("/summary").send().json().path("readOnly").asBoolean()).isTrue();
    assertThat(asOlga("/" + "A".repeat(43)).method("DELETE").send().status()).isEqualTo(405);
  }
}
