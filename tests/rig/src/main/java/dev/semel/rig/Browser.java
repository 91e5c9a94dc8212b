package dev.semel.rig;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless browsers, found on the {@code PATH}, that make no connection of their own. */
public final class Browser {
  private Browser() {}

  public static Tab chromium() {
    ChromeDriver driver = open();
    return new Tab(
        String.valueOf(driver.getCapabilities().getCapability("webSocketUrl")), true, driver::quit);
  }

  public static Tab firefox() {
    Path profile = Io.tempFolder();
    Io.get(
        () ->
            Files.writeString(
                profile.resolve("user.js"),
                """
                user_pref("network.dns.disabled", true);
                user_pref("network.trr.mode", 5);
                user_pref("network.proxy.type", 0);
                user_pref("network.captive-portal-service.enabled", false);
                user_pref("network.connectivity-service.enabled", false);
                """));
    int port = Io.freePort();
    Child firefox =
        new Child(
                List.of(
                    find("firefox-esr", "firefox").toString(),
                    "--headless",
                    "--no-remote",
                    "--profile",
                    profile.toString(),
                    "--remote-debugging-port",
                    Integer.toString(port),
                    "about:blank"))
            .awaitOutput("WebDriver BiDi listening");
    return new Tab(
        "ws://127.0.0.1:" + port + "/session",
        false,
        () -> {
          firefox.terminate();
          firefox.exitCode();
          firefox.close();
          Io.delete(profile);
        });
  }

  /** Chromium through Selenium. */
  public static ChromeDriver open() {
    var options =
        new ChromeOptions()
            .setBinary(find("chromium", "chromium-browser", "google-chrome"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--window-size=1200,900",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    options.setCapability("webSocketUrl", true);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(find("chromedriver")).build(),
        options);
  }

  private static File find(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Stream.of(requireNonNull(System.getenv("PATH")).split(File.pathSeparator, -1))
                    .map(folder -> new File(folder, name)))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    names[0] + " is not on the PATH. scripts/test installs it."));
  }
}
