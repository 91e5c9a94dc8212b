package dev.semel.war;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Browser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;

class CheckoutIT {
  @AutoClose static final Deployment shop = new Deployment();

  @AutoClose("quit")
  static final ChromeDriver browser = Browser.open();

  @BeforeEach
  void openForm() {
    browser.get("http://127.0.0.1:" + shop.port + "/shop/checkout");
  }

  @Test
  void doubleClickMakesOneOrderAndEndsOnTheConfirmation() {
    long callsBefore = shop.redis.info("cmdstat_evalsha:calls=");
    browser.findElement(By.name("quantity")).sendKeys("2");
    // The driver's own click waits for the page that follows, which no customer does.
    browser.executeScript(
        "const buy = document.querySelector('button'); setTimeout(() => buy.click(), 200);"
            + " buy.click();");

    expectOneOrder();
    assertThat(shop.redis.info("cmdstat_evalsha:calls=") - callsBefore)
        .as("the completion, and the second click's claims on a running record")
        .isGreaterThan(1);
  }

  @Test
  void correctedFormGoesThrough() {
    String key = browser.findElement(By.name("order")).getDomAttribute("value");
    buy("many");
    until(() -> browser.getPageSource().contains("from 1 to 9"));

    assertThat(browser.findElement(By.name("order")).getDomAttribute("value")).isEqualTo(key);
    buy("3");
    expectOneOrder();
  }

  private static void buy(String quantity) {
    browser.findElement(By.name("quantity")).sendKeys(quantity);
    browser.findElement(By.tagName("button")).click();
  }

  private static void expectOneOrder() {
    until(() -> "Thank you".equals(browser.getTitle()));
    assertThat(browser.findElement(By.tagName("p")).getText()).contains("Orders placed: 1.");
  }
}
