package dev.semel.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;

/** A whole response. */
public record Answer(
    int status, Map<String, List<String>> headers, byte[] body, HttpClient.Version version) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public String text() {
    return new String(body, UTF_8);
  }

  public JsonNode json() {
    return Io.get(() -> JSON.readTree(body));
  }

  /** All lines of a header, joined by {@code |}. Empty if there are none. */
  public String header(String name) {
    return String.join("|", headers.getOrDefault(name, List.of()));
  }

  public boolean isReplay() {
    return header("Idempotent-Replayed").equals("true");
  }

  /** The status and then the problem's code or "replay", as in {@code 422 key-reused}. */
  public String outcome() {
    if (header("Content-Type").startsWith("application/problem+json") && json().has("code")) {
      return status + " " + json().path("code").asText();
    }
    return status + (isReplay() ? " replay" : "");
  }

  @Override
  public String toString() {
    return status + " " + headers + " " + new String(body, 0, Math.min(body.length, 400), UTF_8);
  }
}
