package dev.semel.spring.it;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import org.springframework.web.client.RestClientResponseException;

class KeyedClient {
  private static final int TRIES = 4;
  private final RestClient client;

  KeyedClient(String baseUrl) {
    var requests = new JdkClientHttpRequestFactory();
    requests.setReadTimeout(Duration.ofSeconds(20));
    client = RestClient.builder().baseUrl(baseUrl).requestFactory(requests).build();
  }

  /** Returns the body of a success, or throws what the last try ended with. */
  <T> T post(String key, Object body, Class<T> type, String path, Object... variables)
      throws InterruptedException {
    boolean askedAgain = false;
    for (int tries = 1; ; tries++) {
      long pause = 200L << (tries - 1);
      try {
        return client
            .post()
            .uri(path, variables)
            .header("Idempotency-Key", key)
            .contentType(MediaType.APPLICATION_JSON)
            .body(body)
            .retrieve()
            .body(type);
      } catch (RestClientResponseException answer) {
        HttpHeaders headers = Objects.requireNonNull(answer.getResponseHeaders());
        if (tries == TRIES || headers.getFirst("Idempotent-Replayed") != null) {
          throw answer;
        }
        int status = answer.getStatusCode().value();
        String seconds = Objects.toString(headers.getFirst("Retry-After"), "");
        String code = code(answer, headers);
        if ((status == 409 || status == 503) && seconds.matches("\\d{1,9}")) {
          pause = Long.parseLong(seconds) * 1000;
        } else if (status < 500 || code.matches("outcome-unknown|record-unreadable")) {
          throw answer;
        } else if (!code.equals("rolled-back")) {
          if (askedAgain) {
            throw answer;
          }
          askedAgain = true; // Any other 5xx gets one more try.
        }
        if (pause > 30_000) {
          throw answer;
        }
      } catch (RestClientException noWholeAnswer) {
        if (tries == TRIES) {
          throw noWholeAnswer;
        }
      }
      Thread.sleep(pause);
    }
  }

  private static String code(RestClientResponseException answer, HttpHeaders headers) {
    if (!MediaType.APPLICATION_PROBLEM_JSON.isCompatibleWith(headers.getContentType())) {
      return "";
    }
    Map<?, ?> problem = answer.getResponseBodyAs(Map.class);
    return problem == null ? "" : Objects.toString(problem.get("code"), "");
  }
}
