package dev.semel.demo;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Browser;
import dev.semel.rig.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

class PageIT {
  @AutoClose static final Demo demo = new Demo();

  @AutoClose("quit")
  static final ChromeDriver browser = Browser.open();

  @BeforeEach
  void openPage() {
    browser.get("http://127.0.0.1:" + demo.port + "/");
  }

  @ParameterizedTest
  @CsvSource({
    "pay,1,201 charged",
    "retry,2,201 replayed",
    "double-click,2,201 charged",
    "burst,20,409 in-progress",
    "change,2,422 key-reused",
    "lose,2,201 replayed"
  })
  void guardedSideIsChargedOnce(String experiment, String unguardedCharges, String answer)
      throws IOException {
    WebElement button = browser.findElement(By.id(experiment));
    button.click();
    until(button::isEnabled);

    assertThat(text("#on .charges")).isEqualTo("1");
    assertThat(text("#on ol")).contains(answer);
    assertThat(text("#off .charges")).isEqualTo(unguardedCharges).isEqualTo(text("#off .requests"));
    Files.write(Path.of("target", experiment + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  @ParameterizedTest
  @CsvSource({"blind,saves: 200,0", "version,412 precondition-failed,100", "lock,423 locked,100"})
  void secondEditorOverwritesTheFirstUnlessGuarded(String way, String answer, int rise)
      throws IOException {
    IntSupplier price = () -> Http.get(demo.port, "/products/1").send().json().get("price").asInt();
    int before = price.getAsInt();
    WebElement button = browser.findElement(By.id(way));
    button.click();
    until(button::isEnabled);

    assertThat(text("#stocking ol")).contains(answer);
    assertThat(price.getAsInt()).isEqualTo(before + rise);
    Files.write(Path.of("target", way + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  private static String text(String selector) {
    return browser.findElement(By.cssSelector(selector)).getText();
  }
}
