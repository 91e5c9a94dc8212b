package dev.semel.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesIT {
  @AutoClose static final Demo demo = new Demo();

  @Test
  void paymentSentTwiceIsChargedOnce() {
    for (Http payment :
        List.of(
            demo.post("/payments").newKey(),
            demo.post("/payments").newKey().form("amount=1200&currency=usd"))) {
      int before = demo.payments();
      Answer first = payment.send();
      Answer again = payment.send();

      assertThat(List.of(first.outcome(), again.outcome())).containsExactly("201", "201 replay");
      assertThat(again.text()).isEqualTo(first.text()).contains("\"USD\"");
      assertThat(Http.get(demo.port, again.header("Location")).send().text())
          .isEqualTo(first.text());
      assertThat(demo.payments()).isEqualTo(before + 1);
    }
  }

  @Test
  void paymentNeedsKeyHoweverItsPathIsSpelt() {
    for (String path :
        List.of(
            "/payments", "/payments/", "/%70ayments", "/unguarded/../payments", "/payments;a=b")) {
      assertThat(demo.post(path).send().outcome()).as(path).isEqualTo("400 key-missing");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{",
        "[]",
        "",
        "{\"amount\":-1,\"currency\":\"USD\"}",
        "{\"amount\":1.5,\"currency\":\"USD\"}",
        "{\"amount\":1e999999999,\"currency\":\"USD\"}",
        "{\"amount\":1,\"currency\":\"dollars\"}"
      })
  void invalidPaymentLeavesItsKeyUnspent(String body) {
    Http payment = demo.post("/payments").newKey();

    assertThat(payment.json(body).send().outcome()).isEqualTo("400 invalid-request");
    assertThat(payment.send().outcome()).isEqualTo("201");
  }

  @Test
  void paymentFromWindowsEditorIsTheSamePayment() {
    Http payment = demo.post("/payments").newKey();

    assertThat(
            payment
                .json("\uFEFF{\r\n  \"currency\": \"USD\",\r\n  \"amount\": 1200.0\r\n}\r\n")
                .send()
                .outcome())
        .isEqualTo("201");
    assertThat(payment.send().outcome()).isEqualTo("201 replay");
  }

  @Test
  void repeatedPublicationIsRefused() {
    Http publication = demo.post("/publications").json("{\"title\":\"Olá\",\"content\":\"One\"}");

    assertThat(publication.send().json().path("title").asText()).isEqualTo("Olá");
    assertThat(publication.send().outcome()).isEqualTo("422 duplicate");
    assertThat(publication.json("{\"title\":\"Olá\",\"content\":\"Two\"}").send().outcome())
        .isEqualTo("201");
  }

  @Test
  void secondUserWithOneCpfIsRefused() {
    Http user = demo.post("/users");

    assertThat(user.json("{\"name\":\"Ana\",\"cpf\":\"111\"}").send().outcome())
        .isEqualTo("400 invalid-request");
    assertThat(user.json("{\"name\":\"Ana\",\"age\":30,\"cpf\":\"111\"}").send().outcome())
        .isEqualTo("201");
    assertThat(user.json("{\"name\":\"Bo\",\"age\":40,\"cpf\":\"111\"}").send().outcome())
        .isEqualTo("422 duplicate");
    assertThat(user.json("{\"name\":\"Bo\",\"age\":40,\"cpf\":\" \"}").send().outcome())
        .isEqualTo("400 key-missing");
  }

  @Test
  void portInUseGetsOneLine() {
    StartUpIT.expectOneLine("already in use", "--port=" + demo.port);
  }
}
