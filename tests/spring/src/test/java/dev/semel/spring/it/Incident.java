package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import dev.semel.rig.Tab;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/**
 * An incident of 150 runs, worked in a browser under a session sign-in with CSRF, behind a proxy
 * with a path prefix.
 */
final class Incident {
  private final Tab tab;
  private int actions;

  private Incident(Tab tab) {
    this.tab = tab;
  }

  /** Has the sign-in guard the endpoint alone, so that customers need no token. */
  static class OperatorsSignIn {
    @Bean
    SecurityFilterChain rules(HttpSecurity http) throws Exception {
      return http.securityMatcher("/actuator/**", "/login", "/default-ui.css")
          .authorizeHttpRequests(rules -> rules.anyRequest().authenticated())
          .formLogin(Customizer.withDefaults())
          .build();
    }
  }

  static void check(Tab tab) {
    try (var app =
            new App(
                List.of(Payouts.class, Deployment.PlainPasswords.class, OperatorsSignIn.class),
                "features=actuator,security",
                "semel.paths=/pay/**",
                "spring.security.user.name=olga",
                "spring.security.user.password=secret",
                "management.endpoints.web.exposure.include=semel",
                "management.endpoint.semel.access=unrestricted");
        var proxy = new PrefixProxy(app.port())) {
      tab.resize(1200, 760);
      tab.open("http://127.0.0.1:" + app.port() + "/actuator/semel");
      tab.click("#username");
      tab.type("olga" + Tab.TAB + "secret" + Tab.ENTER);
      tab.awaitText("#empty", "Every run is settled");
      tab.open(proxy.url() + "/actuator/semel/");
      new Incident(tab).workToEmptyList(app);
      new Incident(tab).loseToColleague(app, proxy);
    }
  }

  private void workToEmptyList(App app) {
    List<Http> paid =
        IntStream.range(0, 120)
            .mapToObj(
                i -> app.post("/pay/doubt").key("order-" + i).header("X-Api-Key", "customer-" + i))
            .toList();
    List<Http> unpaid = Stream.generate(() -> app.post("/pay/throw")).limit(30).toList();
    Stream.concat(paid.stream(), unpaid.stream()).forEach(Http::send);
    tab.awaitText("#count", "150");

    enter("#find input", "order-77" + Tab.ENTER);
    tab.awaitText("#run h1", "POST /pay/doubt");
    click("#resolve");
    enter("[name=status]", "201" + Tab.ENTER + Tab.TAB + "{\"id\":77");
    click("#confirm");
    tab.awaitText("#refusal", "not the JSON");
    tab.eval("document.querySelector('textarea').focus()");
    enter(null, "}");
    assertThat(tab.text("#preview")).contains("HTTP 201", "{\"id\":77}");
    click("#confirm");
    tab.awaitText("#facts", "{\"id\":77}");
    click("#back");

    enter("[name=endpoint]", "/pay/throw" + Tab.ENTER);
    tab.awaitText("#select-all", "that match");
    assertThat(
            tab.eval("fetch(document.getElementById('export').href).then(answer => answer.text())")
                .lines())
        .hasSize(31);
    click("#select-all");
    click("#all-forget");
    assertThat(tab.text("#question")).isEqualTo("Forget 30 runs?");
    click("#confirm");
    tab.awaitText("#notice", "Forgotten: 30 runs");

    click("#unfiltered");
    tab.awaitText("tbody", "/pay/doubt");
    click("#select-all");
    tab.awaitText("#selected", "119 runs");
    screenshots(tab, "selected");
    resolveAsColleague(app, paid.get(0));
    click("#all-resolve");
    enter("[name=status]", "202");
    click("#confirm");
    tab.awaitText("#notice", "Resolved: 118 runs");

    assertThat(tab.text("#refused, #results li:first-child"))
        .contains("Not changed: 1 run", "An operator has resolved it");
    assertThat(tab.text("#empty")).isEqualTo("Every run is settled.");
    screenshots(tab, "results");
    assertThat(actions).isLessThan(20);
    assertThat(
            paid.stream()
                .map(request -> request.send().outcome())
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting())))
        .isEqualTo(Map.of("201 replay", 1L, "402 replay", 1L, "202 replay", 118L));
    assertThat(paid.get(77).send().text()).isEqualTo("{\"id\":77}");
    assertThat(app.runs()).isEqualTo(150);
    unpaid.forEach(Http::send);
    assertThat(app.runs()).isEqualTo(180);
  }

  private void loseToColleague(App app, PrefixProxy proxy) {
    Http request = app.post("/pay/doubt").key("order-late");
    request.send();
    enter("#find input", "order-late" + Tab.ENTER);
    click("#resolve");
    tab.type("201" + Tab.TAB + "[1]" + Tab.ESCAPE);
    click("#resolve");
    proxy.gate = new CountDownLatch(1);
    click("#confirm");
    tab.awaitText("#waiting", "cannot be called back");
    click("#cancel");
    tab.type(Tab.ESCAPE + Tab.ESCAPE);
    tab.awaitText("#waiting", "cannot be called back");
    resolveAsColleague(app, request);
    proxy.gate.countDown();

    assertThat(tab.awaitText("#refusal", "Nothing was changed")).contains("HTTP 402");
    assertThat(tab.text("#notice")).isEmpty();
    assertThat(tab.text("#preview")).contains("[1]");
    screenshots(tab, "refused");
    click("#cancel");
    tab.awaitText("#resolve", "Correct");
    click("#resolve");
    click("#confirm");
    tab.awaitText("#notice", "Corrected");
    assertThat(request.send().text()).isEqualTo("[1]");

    String reference = tab.text("#facts dd").lines().findFirst().orElseThrow();
    enter("#find input", "order-late" + Tab.ENTER);
    tab.awaitText("#empty", "found only by its reference");
    tab.eval("document.getElementById('find').reset()");
    enter("#find input", "reference=" + reference + Tab.ENTER);
    tab.awaitText("#standing", "An operator has resolved");
    tab.eval("location.hash = 'endpoint=/pay/7'");
    tab.awaitText("#empty", "write {id}");
    tab.eval("location.hash = 'q=' + 'key+'.repeat(3000)");
    tab.awaitText("#trouble", "Paste fewer keys");
  }

  private static void resolveAsColleague(App app, Http request) {
    assertThat(
            app.bean(Records.class)
                .resolve(request.send().json().path("reference").asText(), Reply.of(402)))
        .isTrue();
  }

  /** Checks that the page fits a phone, and saves it at both widths. */
  static void screenshots(Tab tab, String name) {
    tab.resize(375, 740);
    assertThat(tab.eval("document.documentElement.scrollWidth <= innerWidth")).isEqualTo("true");
    tab.screenshot("page-" + name + "-phone");
    tab.resize(1200, 760);
    tab.screenshot("page-" + name);
  }

  private void click(String selector) {
    actions++;
    tab.click(selector);
  }

  private void enter(String selector, String keys) {
    actions++;
    if (selector != null) {
      tab.click(selector);
    }
    tab.type(keys);
  }
}
