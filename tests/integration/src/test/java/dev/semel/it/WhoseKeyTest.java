package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Logs;
import dev.semel.rig.Tier;
import dev.semel.rig.Wait;
import dev.semel.servlet.Caller;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Records;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that look alike, and come from different people or for different routes. */
@Tag(Tier.QUICK)
class WhoseKeyTest extends StoreTest {
  private static List<List<String>> twoPeople() {
    return List.of(
        List.of("Cookie", "JSESSIONID=ann", "JSESSIONID=bob"),
        List.of("Cookie", "theme=dark; sid=ann", "theme=dark; sid=bob"),
        List.of("X-Auth-Token", "ann", "bob"),
        List.of("X-Customer-Id", "1", "2"),
        List.of("X-Auth-Request-User", "ann", "bob"),
        List.of("X-Candidate-Token", "ann", "bob"),
        List.of("Ocp-Apim-Subscription-Key", "ann", "bob"),
        List.of("X-Forwarded-For", "192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1"),
        List.of("Forwarded", "for=192.0.2.3;proto=https", "for=\"[2001:db8::1]:4711\""),
        List.of("User-Agent", "Firefox", "Safari"));
  }

  private Site hashing(boolean transactional) {
    return site(
        "hash-window=5m",
        "duplicate=replay",
        "transactional=" + (transactional && store.equals("postgres")));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void peopleWhoShareAnApiKeyDoNotShareHashedKeys(boolean transactional) {
    Site site = hashing(transactional);
    for (List<String> way : twoPeople()) {
      Http request =
          Http.post(site.port, "/orders/" + UUID.randomUUID())
              .json("{}")
              .header("X-Api-Key", "the app's");
      Http ann = request.header(way.get(0), way.get(1));
      Http bob = request.header(way.get(0), way.get(2));
      Answer anns = ann.send();
      Answer bobs = bob.send();

      assertThat(bobs.text()).as("%s", way).isNotEqualTo(anns.text());
      expectReplay(anns, ann.send());
      expectReplay(bobs, bob.send());
    }
    assertThat(site.runs()).isEqualTo(2 * twoPeople().size());
  }

  @Test
  void peopleForWhomOneServiceActsBothRun() {
    Http service = Http.post(hashing(false).port, "/orders").header("X-User", "gateway");
    Http ann = service.header("X-On-Behalf-Of", "ann");
    Http bob = service.header("X-On-Behalf-Of", "bob");

    assertThat(outcomes(ann, bob, ann, bob))
        .containsExactly("201", "201", "201 replay", "201 replay");
  }

  @Test
  void anonymousPeopleBehindOneProxyBothRun() {
    Site site = hashing(false);
    for (List<String> way : twoPeople()) {
      Http request = Http.post(site.port, "/orders/" + UUID.randomUUID());

      assertThat(
              outcomes(
                  request.header(way.get(0), way.get(1)), request.header(way.get(0), way.get(2))))
          .as("%s", way)
          .containsOnly("201");
    }
  }

  @Test
  void whatChangesBetweenTriesMakesNoNewPerson() {
    Site site = hashing(false);
    Http request = Http.post(site.port, "/orders").header("X-Api-Key", "the app's");
    Function<Integer, Http> tries =
        i ->
            request
                .header("X-Client-Request-Id", "r" + i)
                .header("X-CSRF-Token", "c" + i)
                .header("X-Forwarded-For", "192.0.2.1:400" + i + ", 10.0.0." + i)
                .header(
                    "Cookie",
                    i == 1
                        ? "a=1; b=2; AWSALB=1"
                        : "b=2;a=1; AWSALB=2; _ga_X=2; XSRF-TOKEN=2; INGRESSCOOKIE=2");

    assertThat(outcomes(tries.apply(1), tries.apply(2))).containsExactly("201", "201 replay");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void secondPersonKeepsTheirRecordWhenTheFirstOnesIsGone(boolean transactional) {
    Site site = hashing(transactional);
    site.handler =
        (request, response) ->
            response
                .getWriter()
                .print(IdempotencyFilter.attempt(request).orElseThrow().reference());
    Http request = Http.post(site.port, "/orders").header("X-Api-Key", "the app's");
    Http bob = request.header("X-Forwarded-For", "192.0.2.2");
    String anns = request.header("X-Forwarded-For", "192.0.2.1").send().text();
    Answer bobs = bob.send();

    assertThat(site.guard.records().forgetSettled(anns)).isTrue();

    expectReplay(bobs, bob.send());
    assertThat(site.runs()).isEqualTo(2);
  }

  @Test
  void crowdOfPeopleAndTheirDuplicatesRunOnceEach() {
    Site site = hashing(false);
    Http request = Http.post(site.port, "/orders").header("X-Api-Key", "the app's");

    List<String> answers =
        Wait.forAll(
            60,
            12,
            i -> i % 6 + " " + request.header("X-Real-IP", "192.0.2." + i % 6).settle().text());

    assertThat(Set.copyOf(answers)).hasSize(6);
    assertThat(site.runs()).isEqualTo(6);
  }

  private static String[] webhooks(String firstSpace, String secondSpace) {
    return new String[] {
      "header=X-Delivery",
      "scope=global",
      "compare=key",
      "paths=",
      "routes.a.paths=/orders",
      "routes.a.key-space=" + firstSpace,
      "routes.b.paths=/refunds",
      "routes.b.key-space=" + secondSpace
    };
  }

  @Test
  void keySpaceGivesRouteIdsOfItsOwn() {
    try (var logs = new Logs()) {
      Site site = site(webhooks("shop", "Bank"));
      Http event = Http.post(site.port, "/orders").header("X-Delivery", "1001");
      Records records = site.guard.records();

      assertThat(outcomes(event, event.at("/refunds"), event, event.at("/refunds")))
          .containsExactly("201", "201", "201 replay", "201 replay");
      assertThat(records.forgetSettled(records.reference(Caller.global(), " BANK ", "1001")))
          .isTrue();
      assertThat(outcomes(event, event.at("/refunds"))).containsExactly("201 replay", "201");
      assertThat(logs.text()).doesNotContain("key-space");
    }
  }

  @Test
  void routesThatShareIdsStopStartUpUnlessTheySaySo() {
    Site site = site(webhooks("both", "both"));
    Http event = Http.post(site.port, "/orders").header("X-Delivery", "1001");

    assertThat(outcomes(event, event.at("/refunds"))).containsExactly("201", "201 replay");
    assertThatThrownBy(() -> site(webhooks("", "")))
        .hasMessageContainingAll("[/orders, /refunds] share their ids", "key-space");
  }

  @Test
  void refusalOfFieldKeyNamesTheFields() {
    for (String compare : List.of("key", "request")) {
      Site site =
          site("key-fields=/taxNumber", "scope=global", "duplicate=reject", "compare=" + compare);
      site.post().json("{\"name\":\"Ann\",\"taxNumber\":1}").send();

      Answer refused = site.post().json("{\"name\":\"Bob\",\"taxNumber\":1}").send();

      assertThat(refused.status()).isEqualTo(422);
      assertThat(refused.json().get("detail").asText())
          .contains("/taxNumber")
          .doesNotContain("new");
    }
  }
}
