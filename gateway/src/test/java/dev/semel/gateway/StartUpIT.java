package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** The jar's ports, and how it says that it cannot start. */
class StartUpIT {
  @Test
  void managementPortHasHealthAndMetricsAndNoUpstream() {
    gateway.post(newKey()).send();
    Http management = Http.get(gateway.managementPort, "/actuator/health");

    assertThat(management.send().json().at("/components/semel/status").asText()).isEqualTo("UP");
    assertThat(management.at("/actuator/prometheus").send().text()).contains("semel_");
    assertThat(management.at("/actuator/env").send().status()).isEqualTo(404);
    assertThat(management.at("/orders").send().status()).isEqualTo(404);
    Http browser = management.at("/actuator/semel").header("Accept", "text/html");
    URI location = URI.create(browser.path()).resolve(browser.send().header("Location"));
    Answer page = browser.at(location.getPath()).send();
    assertThat(page.status() + " " + page.header("Content-Type")).startsWith("200 text/html");
  }

  /** A server on every address would also answer on this one. */
  @Test
  void bothPortsAreOnLoopbackAlone() {
    for (int port : new int[] {gateway.port, gateway.managementPort}) {
      assertThatThrownBy(() -> new Socket("127.0.0.2", port).close())
          .isInstanceOf(ConnectException.class);
    }
  }

  @Test
  void failureIsOneLine() {
    String upstream = "--upstream=http://127.0.0.1:" + Shared.upstream.port;
    try (Child noUpstream = Gateway.run();
        Child busyPort = Gateway.run(upstream, "--store=memory", "--port=" + gateway.port);
        Child unnamedStore = Gateway.run(upstream, "--port=0");
        Child noStore = Gateway.run(upstream, "--port=0", "--store=reddis://u:secret@127.0.0.1")) {
      expectLine(noUpstream, "--upstream");
      expectLine(busyPort, "Cannot listen on 127.0.0.1:" + gateway.port);
      expectLine(unnamedStore, "--store memory");
      expectLine(noStore, "Did you mean 'redis'?");
    }
  }

  private static void expectLine(Child process, String words) {
    assertThat(process.exitCode()).isEqualTo(2);
    assertThat(process.output()).hasLineCount(1).contains(words).doesNotContain("secret");
  }
}
