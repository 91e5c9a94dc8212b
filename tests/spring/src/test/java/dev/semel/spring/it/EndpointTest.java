package dev.semel.spring.it;

import static dev.semel.rig.Wait.until;
import static dev.semel.spring.it.Payouts.MAIL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.semel.Outcome;
import dev.semel.rig.Answer;
import dev.semel.rig.Browser;
import dev.semel.rig.Http;
import dev.semel.rig.Tab;
import dev.semel.servlet.Records;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The Actuator endpoint, as scripts and as a person in Chromium use it. */
@ExtendWith(OutputCaptureExtension.class)
class EndpointTest {
  private static final String NOBODY = "/" + "A".repeat(43);
  private static final String OPEN = "MVC|WEBFLUX";
  private static final String NOT_SINGLE_PAGE = ".*(MVC|WEBFLUX).*";

  @AfterAll
  static void stop() {
    Stream.of(Deployment.values()).forEach(Deployment::stop);
  }

  /** Gives a test an empty list. */
  private static void forgetAll(Deployment site) {
    Records records = site.app().bean(Records.class);
    records.unsettled(null, 1000).records().forEach(run -> records.forget(run.reference()));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = OPEN)
  void listsRunsOldestFirstAndPageByPage(Deployment site) {
    forgetAll(site);
    assertThat(site.get("").send().text()).isEqualTo("{\"records\":[]}");
    site.app().post("/shop/pay/doubt").key("secret-key").send();
    site.app().post("/shop/pay/throw").send();
    site.app().post("/shop/pay/well").send();
    Payouts.CutOff payout = site.payouts().failAt(MAIL);

    JsonNode all = site.get("").send().json().get("records");
    JsonNode first = site.get("?limit=2").send().json();
    JsonNode second = site.get("?limit=2&after=" + first.get("next").asText()).send().json();

    assertThat(all.findValuesAsText("route")).containsExactly("/pay/**", "/pay/**");
    assertThat(all.toString()).doesNotContain("secret-key", "Sorry", payout.key());
    assertThat(all.findValuesAsText("startedAt").stream().map(Instant::parse).toList())
        .hasSize(3)
        .isSorted();
    assertThat(first.get("records")).containsExactly(all.get(0), all.get(1));
    assertThat(second.has("next")).isFalse();
    assertThat(second.get("records"))
        .containsExactly(site.get("/" + payout.reference()).send().json());
    assertThat(all.get(2).fieldNames())
        .toIterable()
        .contains("reference", "operation", "derivedKey", "cause");
    assertThat(all.get(2).get("steps").findValuesAsText("state"))
        .containsExactly("done", "given-up", "done", "in-doubt");
    assertThat(site.get("/summary").send().json().get("unsettled").asInt()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = OPEN)
  void storedErrorIsResolvedAndThenErased(Deployment site) {
    Http request = site.app().post("/shop/pay/throw").key("error");
    int runs = site.app().runs();
    request.send();
    String record = "/" + site.get("?key=error").send().json().get("reference").asText();

    assertThat(site.post(record, "{\"status\":\" 201\",\"body\":\"[]\"}").send().text())
        .isEqualTo("{\"resolved\":true}");
    assertThat(request.send().outcome()).isEqualTo("201 replay");
    assertThat(site.post(record + "/erase", "").send().text()).isEqualTo("{\"erased\":true}");
    assertThat(request.send().outcome()).isEqualTo("410 response-not-stored");
    assertThat(site.app().runs()).isEqualTo(runs + 1);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = NOT_SINGLE_PAGE)
  void stepsAreSettledAndEachChangeNamesWhoMadeIt(Deployment site, CapturedOutput log) {
    Payouts.CutOff done = site.payouts().failAt(MAIL);
    Payouts.CutOff notDone = site.payouts().failAt(MAIL);
    Payouts.CutOff failed = site.payouts().failAt("charge");
    var step = JsonNodeFactory.instance.objectNode().put("step", MAIL);

    List<Http> changes =
        List.of(
            site.post("/" + notDone.reference() + "/forget-step", step.toString()),
            site.post(
                "/" + done.reference() + "/resolve-step",
                step.put("result", "\"by hand\"").toString()),
            site.post("/" + failed.reference() + "/resume", "{}"));

    assertThat(changes).allSatisfy(change -> assertThat(change.send().text()).endsWith(":true}"));
    assertThat(site.payouts().whenFinished(done))
        .containsExactly("open", "charge", MAIL, "by hand");
    assertThat(site.payouts().whenFinished(notDone))
        .containsExactly("open", "charge", MAIL, MAIL, "sent");
    assertThat(site.payouts().whenFinished(failed))
        .containsExactly("open", "charge", "charge", MAIL, "sent");
    assertThat(changes.get(2).send().text())
        .isEqualTo("{\"resumed\":false,\"reason\":\"The run is settled.\"}");
    site.post("/" + done.reference() + "/erase", "{}").send();
    assertThat(site.payouts().operation.run(done.key(), done.key()))
        .isInstanceOf(Outcome.NotStored.class);
    assertThat(site.post("/" + failed.reference(), "").method("DELETE").send().text())
        .contains("false", "forget-settled");
    site.post("/" + failed.reference() + "/forget-settled", "").send();
    String by = ".* by .*" + (site.isSecured() ? "olga" : "unnamed caller");
    assertThat(log.getAll())
        .containsPattern("as done .*" + done.reference() + by)
        .containsPattern("as not done .*" + notDone.reference() + by)
        .containsPattern("resumed .*" + failed.reference() + by)
        .containsPattern("forgot .*" + failed.reference() + by);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = NOT_SINGLE_PAGE)
  void badInputIsNamed(Deployment site) {
    String operation = "/" + site.payouts().failAt(MAIL).reference();
    Http post = site.post(NOBODY, "{}");
    List<Map.Entry<Http, String>> cases =
        List.of(
            Map.entry(site.get("/short"), "43 letters"),
            Map.entry(site.get("?limit=ten"), "limit must be a whole number"),
            Map.entry(site.get("?limit=1001"), "from 1 to 1000"),
            Map.entry(site.get("?after=x"), "'next' of an earlier page"),
            Map.entry(site.get("?caller=ann"), "need its key"),
            Map.entry(post, "Give a status"),
            Map.entry(post.json("{\"status\":99}"), "from 200 to 599"),
            Map.entry(post.json("{\"status\":\"ok\"}"), "status must be a whole number"),
            Map.entry(post.json("{\"result\":\"{} {\"}"), "not JSON"),
            Map.entry(post.json("{\"status\":201,\"body\":{\"id\":1}}"), "as strings"),
            Map.entry(post.json("{"), "one JSON object"),
            Map.entry(post.json("{\"status\":201,\"bdy\":\"[]\"}"), "no field"),
            Map.entry(
                post.at(site.path + NOBODY + "/forget").json("{\"verison\":\"a\"}"), "no field"),
            Map.entry(site.get("?endpont=pay"), "no field"),
            Map.entry(site.get("?key="), "is empty"),
            Map.entry(site.get("?key=a&cause=threw"), "no field"),
            Map.entry(site.get("/export/unsettled.csv?key=a"), "no field"),
            Map.entry(post.json("{\"status\":201,\"result\":\"1\"}"), "not both"),
            Map.entry(post.json("{\"status\":201,\"location\":\"/\u6771\"}"), "percent-encoded"),
            Map.entry(
                post.at(site.path + "/all/resolve")
                    .json(
                        "{\"status\":201,\"location\":\"/1\",\"runs\":\"%s:a,%s:a\"}"
                            .formatted("A".repeat(43), "B".repeat(43))),
                "one run"),
            Map.entry(post.at(site.path + operation).json("{\"status\":201}"), "an operation's"),
            Map.entry(post.at(site.path + NOBODY + "/delete"), "The actions are"),
            Map.entry(post.at(site.path + NOBODY + "/forget-step"), "name of the step"),
            Map.entry(
                post.at(site.path + NOBODY + "/resolve-step").json("{\"step\":\"a\"}"),
                "Give the result"));

    assertThat(cases)
        .allSatisfy(
            each -> {
              Answer answer = each.getKey().send();
              assertThat(answer.status() + answer.text())
                  .startsWith("400")
                  .contains(each.getValue());
            });
    assertThat(site.get(NOBODY).send().status()).isEqualTo(404);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = OPEN)
  void noSlipForgetsARun(Deployment site) {
    Http request = site.app().post("/shop/pay/throw").key("slip");
    request.send();
    int runs = site.app().runs();
    String reference = site.get("?key=slip").send().json().get("reference").asText();
    String record = "/" + reference;
    List<Http> slips =
        List.of(
            site.post(NOBODY + "/forget", "{\"reference\":\"" + reference + "\"}"),
            site.post(record + "/erase", "{\"action\":\"forget\"}"),
            site.post(record + "/erase?action=forget", "{}"),
            site.post(record + "/forget", "{\"status\":201}"),
            site.post(record + "/forget", "{\"version\":\"\"}"),
            site.post(record + "/forget", "{\"version\":null}"),
            site.post(record, "{\"version\":\"stale\"}").method("DELETE"));

    assertThat(slips).allSatisfy(slip -> assertThat(slip.send().status()).isEqualTo(400));
    assertThat(request.send().isReplay()).isTrue();
    assertThat(site.app().runs()).isEqualTo(runs);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = OPEN)
  void runWithFinishedStepsIsNotForgottenAmongOthers(Deployment site) {
    String record = "/" + site.payouts().failAt(MAIL).reference();
    String version = site.get(record).send().json().get("version").asText();

    assertThat(
            site.post("/all/forget", "{\"runs\":\"" + record.substring(1) + ":" + version + "\"}")
                .send()
                .text())
        .contains("\"forgotten\":false", "would run again");
    assertThat(site.post(record + "/forget", "{}").send().text()).contains("true");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = NOT_SINGLE_PAGE)
  void programsGetJsonAndThePageHasItsPolicy(Deployment site) {
    for (String accept :
        List.of("*/*", "application/json", "text/html, image/gif, image/jpeg, */*; q=0.2")) {
      assertThat(site.get("").header("Accept", accept).send().text()).startsWith("{\"records\":[");
    }
    Answer page = site.get("/page/index.html").header("Accept", "text/html").send();

    assertThat(site.get("").header("Accept", "text/html").send().header("Location"))
        .endsWith("/page/index.html");
    assertThat(page.header("Content-Type")).startsWith("text/html");
    assertThat(page.header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
    assertThat(site.get("/page/semel.version").send().status()).isEqualTo(404);
    assertThat(site.get("/page/index.html").header("Authorization").send().status() == 200)
        .isEqualTo(!site.isSecured());
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = NOT_SINGLE_PAGE)
  void otherSitesChangeNothing(Deployment site) {
    String record = "/" + site.payouts().failAt("charge").reference();
    Http resolve = site.post(record, "{\"result\":\"null\"}");
    List<Http> foreign =
        new ArrayList<>(
            List.of(
                resolve.header("Sec-Fetch-Site", "cross-site"),
                resolve.header("Sec-Fetch-Site", "same-site"),
                resolve.header("Origin", "http://other.test"),
                resolve.header("Origin", "null").method("DELETE"),
                resolve.header("Origin", "http://other.test").form("_method=DELETE"),
                resolve.header("Content-Type", "text/plain"),
                resolve.at(site.path + record + "?result=1").form("").header("Content-Type")));
    if (site.isSecured()) {
      foreign.add(resolve.header("Cookie"));
    }

    assertThat(foreign).allSatisfy(each -> assertThat(each.send().status()).isIn(401, 403, 415));
    assertThat(resolve.header("Origin", "http://127.0.0.1:" + site.port()).send().text())
        .isEqualTo("{\"resolved\":true}");
  }

  @Test
  void originThatActuatorAllowsMayMakeChanges() {
    Http fromConsole =
        Deployment.SECURED_MVC_ON_OWN_PORT
            .post(NOBODY + "/erase", "{}")
            .header("Origin", "http://console.test")
            .header("Sec-Fetch-Site", "cross-site");

    assertThat(fromConsole.send().text()).startsWith("{\"erased\":false");
  }

  @Test
  void jmxTakesTheArgumentsOfTheFirstRelease() throws JMException {
    Payouts.CutOff run = Deployment.MVC.payouts().failAt("open");
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    var name = new ObjectName("org.springframework.boot:type=Endpoint,name=Semel");

    assertThat(
            server
                .invoke(name, "search", new Object[] {run.key(), null, null, "payout", null}, null)
                .toString())
        .contains(run.reference());
    assertThat(server.invoke(name, "forget", new Object[] {run.reference()}, null))
        .isEqualTo(Map.of("forgotten", true));
  }

  @Nested
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  class InChromium {
    private final Tab tab = Browser.chromium();

    @AfterEach
    void scriptsThrewNothing() {
      assertThat(tab.scriptErrors()).isEmpty();
    }

    @AfterAll
    void quit() {
      tab.close();
    }

    @ParameterizedTest
    @EnumSource
    void stepIsSettledByKeyboardAlone(Deployment site) {
      forgetAll(site);
      Payouts.CutOff run = site.payouts().failAt(MAIL);
      open(site);

      assertThat(tab.awaitText("tbody", "payout")).contains(MAIL);
      press("open-" + run.reference());
      assertThat(tab.awaitText("#steps", "In doubt"))
          .contains(MAIL, site.payouts().mailKeys.get(run.key()));
      assertThat(tab.text("#steps .badge, #steps button").lines())
          .containsExactly(
              "Done", "Given up", "Done", "In doubt", "It was done…", "It was not done…");
      assertThat(tab.eval("document.getElementById('injected')")).isEqualTo("null");
      press("forget");
      assertThat(tab.focused()).isEqualTo("cancel");
      tab.type(Tab.ESCAPE);
      until(() -> tab.focused().equals("forget"));
      press("step-3-resolve-step");
      tab.type("by hand");
      press("confirm");
      tab.awaitText("#refusal", "not JSON");
      tab.eval("document.querySelector('textarea').value = ''");
      tab.tabTo("result");
      tab.type("\"by hand\"");
      press("confirm");

      tab.awaitText("#notice", "Step settled as done");
      assertThat(tab.focused()).isNotEqualTo("body");
      assertThat(site.payouts().whenFinished(run))
          .containsExactly("open", "charge", MAIL, "by hand");
    }

    @Test
    void requestIsFoundResolvedErasedAndForgotten() {
      Deployment site = Deployment.MVC;
      forgetAll(site);
      Http request = site.app().post("/shop/pay/doubt");
      request.send();
      String reference = request.send().json().get("reference").asText();
      site.app().post("/shop/pay/throw").send();
      Payouts.CutOff payout = site.payouts().failAt(MAIL);
      site.payouts().failAt("charge");
      open(site);
      tab.awaitText("#count", "4");
      Incident.screenshots(tab, "list");
      find(payout.reference());
      Incident.screenshots(tab, "steps");

      find(" \"" + reference + "\". ");
      tab.click("#resolve");
      tab.type("201" + Tab.TAB + "{\"id\":7}");
      Incident.screenshots(tab, "dialog");
      tab.click("#confirm");
      tab.awaitText("#notice", "Resolved");

      assertThat(request.send().text()).isEqualTo("{\"id\":7}");

      confirm(reference, "#erase", "Erased");
      assertThat(request.send().status()).isEqualTo(410);
      assertThat(tab.text("#standing")).contains("erased");
      confirm(reference, "#forget-settled", "Forgotten");
      tab.click("#find input");
      tab.type(reference + Tab.ENTER);
      tab.awaitText("#empty", "No unsettled run matches");
      assertThat(tab.text("#actions")).isEmpty();
    }

    @Test
    void longListHasPages() {
      Deployment site = Deployment.WEBFLUX;
      forgetAll(site);
      Stream.generate(() -> site.payouts().failAt("open")).limit(52).forEach(unused -> {});
      open(site);

      tab.awaitText("#count", "52");
      assertThat(tab.text("tbody a").lines()).hasSize(50);
      tab.click("#next");
      until(() -> tab.text("tbody a").lines().count() == 2);
      assertThat(tab.text("nav a")).isEqualTo("First page");
    }

    @Test
    void readOnlyEndpointHasPageWithoutActions() {
      try (var app =
          new App(
              Payouts.class,
              "features=actuator",
              "semel.paths=/pay/**",
              "management.endpoints.web.exposure.include=semel",
              "management.endpoint.semel.access=read-only")) {
        String reference = app.bean(Payouts.class).failAt(MAIL).reference();
        tab.open("http://127.0.0.1:" + app.port() + "/actuator/semel/page");
        tab.click("tbody a");
        tab.awaitText("#steps", "In doubt");

        assertThat(tab.text("#read-only")).isEqualTo("Read-only");
        assertThat(tab.text("button")).isEqualTo("Find");
        assertThat(app.post("/actuator/semel/" + reference + "/resume").send().status())
            .isEqualTo(405);
      }
    }

    @Test
    void incidentIsWorkedToAnEmptyListAndNoSlipPaysTwice() {
      Incident.check(tab);
    }

    @Test
    void failingStepIsShownAndMustBeSettledBeforeItsRunIsCancelled() {
      Deployment site = Deployment.MVC;
      Payouts.CutOff run = site.payouts().failAt("charge");
      open(site);
      find(run.reference());

      assertThat(tab.text("#facts")).contains("charge", "java.lang.IllegalStateException", "Tries");
      tab.click("#cancel-run");
      tab.click("#confirm");
      tab.awaitText("#refusal", "may have taken effect");
      tab.click("#cancel");
      tab.click("#step-2-forget-step");
      tab.click("#confirm");
      tab.awaitText("#notice", "Step settled as not done");
      assertThat(site.payouts().whenFinished(run))
          .containsExactly("open", "charge", "charge", MAIL, "sent");
    }

    /** It is here to spare the start of another browser. */
    @Test
    void fetchRecipeKeepsItsKeyAndObeysEachAnswer() {
      FetchRecipe.check(tab);
    }

    private void open(Deployment site) {
      tab.resize(1200, 760);
      tab.open("http://127.0.0.1:" + site.port() + site.path);
      if (site.isSecured()) {
        tab.click("#username");
        tab.type("olga" + Tab.TAB + "secret" + Tab.ENTER);
      }
    }

    private void press(String id) {
      tab.tabTo(id);
      tab.type(Tab.ENTER);
    }

    private void find(String typed) {
      tab.click("#find input");
      tab.type(typed + Tab.ENTER);
      tab.awaitText("#facts", typed.replaceAll("[ \".]", ""));
    }

    private void confirm(String reference, String action, String notice) {
      find(reference);
      tab.click(action);
      tab.click("#confirm");
      tab.awaitText("#notice", notice);
    }
  }
}
