package dev.semel.spring.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Wait;
import dev.semel.spring.it.TroubledBank.Trouble;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestClientResponseException;

/** The Java recipe of clients.md. The one for fetch shares the browser of {@link EndpointTest}. */
class RestClientRecipeTest {
  @ParameterizedTest
  @ValueSource(classes = {KeyedClient.class, Checkout.class})
  void pageShowsTheTestedSource(Class<?> type) throws IOException {
    String source =
        Files.readString(
            Path.of("../spring/src/test/java", type.getName().replace('.', '/') + ".java"));

    assertThat(Files.readString(Path.of("../../docs/clients.md")))
        .contains("```java\n" + source.substring(source.indexOf("import ")) + "```");
  }

  @Test
  void stepKeepsItsKeyAndObeysEachAnswer() {
    try (var bank = new TroubledBank()) {
      Trouble[] all = Trouble.values();

      bank.assertObeyed(Wait.forAll(all.length, all.length, i -> pay(bank, all[i])));

      assertThat(pay(bank, Trouble.FOUR_CUT_RESPONSES)).isEqualTo("paid");
      bank.assertTakenUpAgain(Trouble.FOUR_CUT_RESPONSES);
    }
  }

  private static String pay(TroubledBank bank, Trouble trouble) {
    try {
      return bank.app
          .bean(Checkout.class)
          .pay(trouble.name(), new Checkout.Order(trouble.name(), 1200), null)
          .status();
    } catch (RestClientResponseException answer) {
      var code = Pattern.compile("\"code\":\"(.*?)\"").matcher(answer.getResponseBodyAsString());
      boolean replay = answer.getResponseHeaders().getFirst("Idempotent-Replayed") != null;
      return answer.getStatusCode().value()
          + (replay ? " replay" : "")
          + (code.find() ? " " + code.group(1) : "");
    } catch (RestClientException lost) {
      return "no answer";
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
