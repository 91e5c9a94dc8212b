package dev.semel.war;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Http;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhooksIT {
  @AutoClose static final Deployment shop = new Deployment();

  @ParameterizedTest
  @ValueSource(strings = {"deliveries", "events"})
  void eventCountsOnceWhateverCameBeforeOrAfter(String sender) throws GeneralSecurityException {
    String order = UUID.randomUUID().toString();
    Http first = delivery(sender, order, 1);

    assertThat(first.header("X-Signature", "forged").send().outcome()).isEqualTo("400");
    assertThat(first.send().outcome()).as("before its order").isEqualTo("500");
    shop.order(order).send();
    assertThat(delivery(sender, order, 2).send().outcome()).isEqualTo("204");
    letThreeDaysPass();
    assertThat(delivery(sender, order, 3).send().outcome()).isEqualTo("204 replay");
    assertThat(shop.confirmation(order)).contains("Payments received: 1.");
  }

  /** Takes that time off every key, which deletes those that have less. */
  private static void letThreeDaysPass() {
    shop.redis.cli(
        "eval",
        "for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('EXPIRE', key,"
            + " redis.call('TTL', key) - 3 * 86400) end",
        "0");
  }

  /** The spacing is odd so that the signature holds only for the very bytes that were sent. */
  private static Http delivery(String sender, String order, int attempt)
      throws GeneralSecurityException {
    String body =
        "{ \"order\" :\"%1$s\",\r\n \"id\":\"evt_%1$s\", \"attempt\":%2$d.0 }"
            .formatted(order, attempt);
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(System.getenv("WEBHOOK_SECRET").getBytes(UTF_8), "HmacSHA256"));
    return Http.post(shop.port, "/shop/webhooks/" + sender)
        .json(body)
        .header("X-Delivery-Id", order)
        .header("X-Signature", HexFormat.of().formatHex(mac.doFinal(body.getBytes(UTF_8))));
  }
}
