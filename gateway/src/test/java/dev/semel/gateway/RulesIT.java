package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What frees a key and whose request it is, where the handler is another server. */
class RulesIT {
  @ParameterizedTest
  @CsvSource({
    "401, 2, 0",
    "417, 2, 0",
    "421, 2, 0",
    "429, 2, 0",
    "409, 1, 0",
    "500, 1, 1",
    "502, 1, 1",
    "503, 1, 1"
  })
  void onlyARetryableStatusFreesTheKeyAndEvery5xxIsListed(int status, int runs, int listed) {
    String key = newKey();
    Http request = answeredWith(gateway.post(key), status, "Retry-After: 7");

    assertThat(outcomes(request, request))
        .containsExactly("" + status, status + (runs == 1 ? " replay" : ""));
    assertThat(upstream.runs(key)).isEqualTo(runs);
    if (listed > 0) {
      String reference =
          Http.get(gateway.managementPort, "/actuator/semel?key=" + key)
              .send()
              .json()
              .findValue("reference")
              .asText();
      Wait.until(
          () -> Http.get(gateway.managementPort, "/actuator/semel?limit=500").send().text(),
          list -> list.contains(reference));
    }
  }

  @Test
  void redirectIsFollowedWithTheSameKey() {
    String key = newKey();
    Http first = answeredWith(gateway.post(key), 307, "Location: /orders/");
    Http second = first.at("/orders/").header("X-Way", "describe");

    assertThat(outcomes(first, second, first, second))
        .containsExactly("307", "201", "307 replay", "201 replay");
    assertThat(upstream.runs(key)).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "uuid, Authorization, Bearer one, Bearer two, 422 duplicate",
    "order, Authorization, Bearer one, Bearer two, 201",
    "order, Cookie, sessionid=one, sessionid=two, 422 duplicate",
    "order, X-Auth-Token, one, two, 422 duplicate",
    "order, X-Auth-Token, one, , 422 duplicate",
    "order, X-Tenant-Id, one, two, 422 duplicate",
    "uuid, Cookie, sessionid=one; _ga=1, sessionid=one; _ga=2; AWSALB=x, 201 replay",
    "uuid, X-Request-Id, one, two, 201 replay"
  })
  void secondRequestThatDiffersInAHeader(
      String kind, String header, String first, String second, String outcome) {
    String key = kind.equals("uuid") ? newKey() : "order-" + System.nanoTime();
    Http request = gateway.post(key).header(header, first);
    Http other = second == null ? request.header(header) : request.header(header, second);

    assertThat(outcomes(request, other, request)).containsExactly("201", outcome, "201 replay");
    assertThat(upstream.runs(key)).isEqualTo(outcome.equals("201") ? 2 : 1);
  }

  @Test
  void refreshedTokenRunsAfterA401() {
    Http request = gateway.post(newKey());

    assertThat(
            outcomes(
                request.header("Authorization", "Bearer old").header("X-Way", "refuse-unread"),
                request.header("Authorization", "Bearer new")))
        .containsExactly("401", "201");
  }

  @Test
  void repeatWithNoKeyIsRefusedWhereRequestsAreHashed() {
    String gate = newKey();
    Http request =
        Http.post(gateway.port, "/hashed").header("X-Gate", gate).header("X-Api-Key", gate);
    request.send();

    Answer repeat = request.send();

    assertThat(repeat.outcome()).isEqualTo("422 duplicate");
    assertThat(repeat.json().has("error")).isTrue();
    assertThat(request.header("SOAPAction", "other").send().outcome()).isEqualTo("201");
    assertThat(upstream.runs(gate)).isEqualTo(2);
  }

  private static Http answeredWith(Http request, int status, String header) {
    return request.header("X-Way", "script").json(AnswersIT.answer(status + " Any", "", header));
  }

  private static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }
}
