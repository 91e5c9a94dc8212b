package dev.semel.shop;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.rig.Browser;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Tab;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The built jar, with nothing else installed. */
class SwaggerIT {
  private static final String DEMO = "Basic ZGVtbzpkZW1v";
  private static final String OTHER = "Basic b3RoZXI6ZGVtbw==";
  private static final String ANSWER = ".live-responses-table";
  private static final int port = Io.freePort();

  @AutoClose
  static final Child shop =
      Child.java(
              "-jar",
              "target/semel-shop-app.jar",
              "--server.port=" + port,
              "--semel.max-resumes=0",
              "--semel.sweep-interval=100ms")
          .awaitOutput("Started Shop");

  @AutoClose static final Tab tab = Browser.chromium();

  @Test
  void orderSentTwiceIsReplayed() {
    openAs("demo", "orders-place");
    fill("input[placeholder=Idempotency-Key]", "order-1");

    tab.click(".btn.execute");
    String id = tab.awaitText(ANSWER, "201").replaceAll("(?s).*\"id\": \"([^\"]+)\".*", "$1");
    assertThat(tab.text(ANSWER)).doesNotContain("idempotent-replayed");
    tab.click(".btn.execute", 2, 150);

    assertThat(tab.awaitText(ANSWER, "idempotent-replayed: true")).contains(id);
    assertThat(tab.text(".responses-table:not(" + ANSWER + ")")).contains("Idempotent-Replayed");
    tab.screenshot("swagger");
    until(() -> shop.output().contains("Shipping purchase " + id));
    assertThat(shop.output()).containsOnlyOnce("Shipping purchase " + id);
  }

  @Test
  void staleEditIsDocumentedAndSaysWhatToDo() {
    openAs("demo", "products-edit");
    fill("input[placeholder=id]", "1");
    fill("input[placeholder=If-Match]", "\"99\"");
    fill("input[placeholder=Idempotency-Key]", "edit-1");

    tab.click(".btn.execute");

    assertThat(tab.awaitText(ANSWER, "412")).contains("new key").doesNotContain("Undocumented");
    assertThat(tab.text(".responses-table .response-col_status")).contains("428");
    JsonNode paths = Http.get(port, "/v3/api-docs").send().json().get("paths");
    assertThat(paths).allSatisfy(path -> assertThat(path).allMatch(each -> each.has("summary")));
  }

  @Test
  void wrongPasswordIsCalledWrong() {
    openAs("wrong", "orders-list");

    tab.click(".btn.execute");

    assertThat(tab.awaitText(ANSWER, "401")).contains("password is wrong");
  }

  @Test
  void operatorResumesOrderThatTheProviderLeftWaiting() {
    Http provider = Http.post(port, "/provider").method("PUT").header("Authorization", DEMO);
    Http order =
        Http.post(port, "/orders")
            .header("Authorization", DEMO)
            .json("{\"productId\":1,\"quantity\":1}")
            .newKey();
    provider.json("{\"up\":false}").send();
    String cutOff = order.send().outcome();
    provider.json("{\"up\":true}").send();
    assertThat(cutOff).isEqualTo("503 interrupted");
    assertThat(Http.get(port, "/actuator/semel").header("Authorization", OTHER).send().status())
        .isEqualTo(403);

    tab.open("http://demo:demo@127.0.0.1:" + port + "/actuator/semel");
    tab.awaitText("tbody", "ledger done");

    tab.click("tr:has(small) a");
    String id =
        Http.get(port, "/orders")
            .header("Authorization", DEMO)
            .send()
            .json()
            .findValuesAsText("id")
            .stream()
            .filter(each -> !shop.output().contains("Shipping purchase " + each))
            .findFirst()
            .orElseThrow();
    tab.click("#resume");
    tab.click("#confirm");

    until(() -> shop.output().contains("Shipping purchase " + id));
    assertThat(shop.output()).containsPattern("resumed the record .*demo");
    assertThat(order.settle().text()).contains(id);
  }

  private static void openAs(String password, String operation) {
    tab.open("http://127.0.0.1:" + port + "/");
    tab.click(".btn.authorize");
    fill("input[name=username]", "demo");
    fill("input[name=password]", password);
    tab.click(".auth-btn-wrapper .authorize");
    tab.click(".btn-done");
    tab.click("#operations-" + operation + " .opblock-summary-control");
    tab.awaitText(".btn.execute", "Execute");
  }

  private static void fill(String selector, String text) {
    tab.click(selector);
    tab.type(text);
  }
}
