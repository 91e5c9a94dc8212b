package dev.semel.internal.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Decision;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A refusal as the members of an RFC 9457 document. */
public record ProblemDetails(
    int status, String code, String title, String detail, Map<String, Object> extensions) {
  public static final String MEDIA_TYPE = "application/problem+json";
  private static final ObjectMapper JSON = new ObjectMapper();

  public String type() {
    return "urn:semel:problem:" + code;
  }

  /** The value of {@code Retry-After}, if the same request may succeed in a moment. */
  public Optional<String> retryAfter() {
    return status == 503 || code.equals(Decision.IN_PROGRESS.code())
        ? Optional.of("1")
        : Optional.empty();
  }

  public byte[] toJson() throws IOException {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("type", type());
    members.put("title", title);
    members.put("status", status);
    members.put("code", code);
    members.put("detail", detail);
    members.putAll(extensions);
    // Some clients, such as stripe-node, take any body without this member for a success.
    members.putIfAbsent("error", new TreeMap<>(Map.of("code", code, "message", detail)));
    return JSON.writeValueAsBytes(members);
  }
}
