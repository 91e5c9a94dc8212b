package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.stripe.StripeClient;
import com.stripe.param.PaymentIntentCreateParams;
import dev.semel.rig.Relay;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import okhttp3.OkHttpClient;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.util.TimeValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real clients, behind a relay that drops the first response. */
class ClientsTest extends SiteTest {
  private Site site;
  private Relay relay;
  private String url;

  @BeforeEach
  void start() {
    site = site(Container.TOMCAT, Site.settings().store(SharedStores.redis()));
    site.handler =
        (request, response) -> {
          response.setContentType("application/json");
          response
              .getWriter()
              .printf(
                  "{\"object\":\"payment_intent\",\"id\":\"run-%d\",\"amount\":%s}",
                  site.runs(), request.getParameter("amount"));
        };
    relay = closing(new Relay(site.port));
    relay.loseReplyTo("POST");
    url = "http://127.0.0.1:" + relay.port();
  }

  @AfterEach
  void oneResponseWasLostAndTheHandlerRanOnce() {
    assertThat(List.of(relay.lostReplies(), site.runs())).containsExactly(1, 1);
  }

  @Test
  void stripeRetriesWithItsOwnKey() throws Exception {
    StripeClient stripe =
        StripeClient.builder()
            .setApiKey("sk_test_local")
            .setApiBase(url + "/orders")
            .setMaxNetworkRetries(2)
            .build();

    var intent =
        stripe
            .v1()
            .paymentIntents()
            .create(
                PaymentIntentCreateParams.builder().setAmount(1200L).setCurrency("usd").build());
    assertThat(List.of(intent.getId(), intent.getAmount())).containsExactly("run-1", 1200L);
  }

  @Test
  void okHttpResendsByItself() throws IOException {
    var client = new OkHttpClient();
    var request =
        new okhttp3.Request.Builder()
            .url(url + "/orders")
            .header("Idempotency-Key", UUID.randomUUID().toString());
    // It resends when a connection from its pool breaks, so it gets one first.
    client.newCall(request.method("OPTIONS", null).build()).execute().close();

    try (var response =
        client
            .newCall(
                request.post(new okhttp3.FormBody.Builder().add("amount", "1200").build()).build())
            .execute()) {
      assertThat(response.body().string()).contains("run-1", "1200");
    }
  }

  @Test
  void apacheRetriesRequestsThatHaveKey() throws IOException {
    var keyedIsSafe =
        new DefaultHttpRequestRetryStrategy(
            3, TimeValue.ofSeconds(1), List.of(), List.of(409, 503)) {
          @Override
          protected boolean handleAsIdempotent(org.apache.hc.core5.http.HttpRequest request) {
            return request.containsHeader("Idempotency-Key");
          }
        };
    var post = new HttpPost(url + "/orders");
    post.setHeader("Idempotency-Key", UUID.randomUUID());
    post.setEntity(
        new StringEntity(
            "amount=1200", org.apache.hc.core5.http.ContentType.APPLICATION_FORM_URLENCODED));

    try (var client = HttpClients.custom().setRetryStrategy(keyedIsSafe).build()) {
      assertThat(client.execute(post, new BasicHttpClientResponseHandler()))
          .contains("run-1", "1200");
    }
  }

  @Test
  void jdkClientRetriesInLoop() {
    assertThat(site.post().to(relay.port()).form("amount=1200").settle().text())
        .contains("run-1", "1200");
  }
}
