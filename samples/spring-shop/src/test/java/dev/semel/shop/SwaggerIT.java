package dev.semel.shop;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Browser;
import dev.semel.rig.Child;
import dev.semel.rig.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;

/** The built jar, with nothing else installed. */
class SwaggerIT {
  private final int port = Io.freePort();

  @AutoClose
  final Child shop =
      Child.java("-jar", "target/semel-shop-app.jar", "--server.port=" + port)
          .awaitOutput("Started Shop");

  @AutoClose("quit")
  final org.openqa.selenium.chrome.ChromeDriver browser = Browser.open();

  @Test
  void orderSentTwiceIsReplayed() throws IOException {
    browser.get("http://127.0.0.1:" + port + "/");
    find(".btn.authorize").click();
    find("input[name=username]").sendKeys("demo");
    find("input[name=password]").sendKeys("demo");
    find(".auth-btn-wrapper .authorize").click();
    find(".btn-done").click();
    find("#operations-orders-place .opblock-summary-control").click();
    find("input[placeholder=Idempotency-Key]").sendKeys("order-1");

    String first = execute(answer -> answer.contains("201"));
    String second = execute(answer -> answer.contains("idempotent-replayed: true"));
    Files.write(Path.of("target/swagger.png"), browser.getScreenshotAs(OutputType.BYTES));

    assertThat(first).doesNotContain("idempotent-replayed");
    assertThat(second).contains(first.replaceAll("(?s).*(\"id\": \"[^\"]+\").*", "$1"));
    until(() -> shop.output().contains("Shipping purchase"));
    assertThat(shop.output()).containsOnlyOnce("Shipping purchase");
  }

  private String execute(Predicate<String> awaited) {
    until(() -> find("textarea").getText().contains("quantity"));
    find(".btn.execute").click();
    return until(
        () ->
            (String)
                browser.executeScript(
                    "return document.querySelector('.live-responses-table')?.innerText ?? ''"),
        awaited);
  }

  private WebElement find(String selector) {
    return until(() -> browser.findElements(By.cssSelector(selector)), found -> !found.isEmpty())
        .get(0);
  }
}
