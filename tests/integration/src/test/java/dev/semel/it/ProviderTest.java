package dev.semel.it;

import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.serviceUnavailable;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import dev.semel.Attempt;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Wait;
import dev.semel.servlet.Finding;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Reply;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** WireMock stands for the payment provider behind the handler. */
class ProviderTest extends SiteTest {
  private final WireMockServer provider =
      new WireMockServer(
          WireMockConfiguration.options()
              .bindAddress("127.0.0.1")
              .dynamicPort()
              .containerThreads(40));

  @BeforeEach
  void startProvider() {
    provider.start();
    provider.stubFor(post("/charges").willReturn(ok("charged")));
    closing(provider::stop);
  }

  @ParameterizedTest
  @CsvSource({"true,1", "false,8"})
  void keysEachSentEightTimesAtOnceToTwoNodes(boolean guarded, int chargesForEach) {
    int keys = Boolean.getBoolean("full") ? 1000 : 150;
    RedisServer redis = closing(RedisServer.start());
    List<Site> nodes =
        Stream.generate(
                () ->
                    site(
                        Container.TOMCAT,
                        guarded
                            ? Site.settings("store=" + redis.url(), "store-timeout=20s")
                            : null))
            .limit(2)
            .toList();
    nodes.forEach(
        node ->
            node.handler =
                (request, response) ->
                    response
                        .getWriter()
                        .print(charge(request.getHeader("Idempotency-Key")).text()));

    List<List<String>> outcomes =
        Wait.forAll(
            keys,
            4,
            key ->
                IntStream.range(0, 8)
                    .mapToObj(copy -> nodes.get(copy % 2).post().key("key-" + key).start())
                    .toList()
                    .stream()
                    .map(answer -> answer.join().outcome())
                    .toList());

    assertThat(provider.getAllServeEvents()).hasSize(keys * chargesForEach);
    assertThat(outcomes)
        .allSatisfy(
            eight ->
                assertThat(eight)
                    .isSubsetOf("200", "200 replay", "409 in-progress")
                    .contains("200"));
  }

  @Test
  void reconcilerAsksTheProviderUnderTheDerivedKey() {
    Site site =
        site(
            Container.TOMCAT,
            Site.settings()
                .store(SharedStores.redis())
                .reconciler(
                    (attempt, request) -> {
                      Answer charge =
                          Http.get(provider.port(), "/charges/" + attempt.derivedKey()).send();
                      return switch (charge.status()) {
                        case 200 ->
                            Finding.done(
                                Reply.of(201)
                                    .withHeader("Location", "/payments/1")
                                    .withBody("text/plain", charge.body()));
                        case 404 -> Finding.notDone();
                        default -> Finding.unknown();
                      };
                    }));
    site.handler =
        (request, response) -> {
          Attempt attempt = IdempotencyFilter.attempt(request).orElseThrow();
          if (!request.getHeader("X-Crash").equals("before")) {
            charge(attempt.derivedKey());
            provider.stubFor(
                get("/charges/" + attempt.derivedKey()).atPriority(9).willReturn(ok("found")));
          }
          if (!request.getHeader("X-Crash").equals("never")) {
            throw new IllegalStateException("crashed");
          }
        };
    Http charged = site.post().header("X-Crash", "after");
    Http notCharged = site.post().header("X-Crash", "before");
    var outage = provider.stubFor(get(anyUrl()).atPriority(1).willReturn(serviceUnavailable()));

    assertThat(outcomes(charged, notCharged, charged, notCharged))
        .containsExactly("500", "500", "500 outcome-unknown", "500 outcome-unknown");
    provider.removeStub(outage);
    assertThat(charged.send())
        .extracting(Answer::outcome, Answer::text, answer -> answer.header("Location"))
        .containsExactly("201 replay", "found", "/payments/1");
    assertThat(outcomes(charged, notCharged.header("X-Crash", "never"), notCharged))
        .containsExactly("201 replay", "200", "200 replay");
    provider.verify(2, postRequestedFor(urlEqualTo("/charges")));
  }

  private Answer charge(String key) {
    return Http.post(provider.port(), "/charges").key(key).send();
  }
}
