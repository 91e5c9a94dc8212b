package dev.semel.spring.internal.operators;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.semel.store.StoreException;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeType;

/** Why the endpoint did not do what it was asked, as a problem document. */
public record Refusal(int status, String detail) {
  public static final String TYPE = "application/problem+json";

  public static final Refusal CROSS_SITE =
      new Refusal(
          403,
          "A page of another origin may not change records. To allow one, list it in"
              + " management.endpoints.web.cors.allowed-origins.");

  public static final Refusal UNREADABLE_BODY =
      new Refusal(
          400,
          "The body must be one JSON object whose members are strings or numbers. Write body and"
              + " result as strings, as in {\"result\":\"{\\\"id\\\":42}\"}.");

  static Refusal of(StoreException failure) {
    String message = String.valueOf(failure.getMessage());
    return switch (failure.kind()) {
      case UNREADABLE -> new Refusal(500, message);
      case UNSURE, REFUSED, FULL, MISCONFIGURED -> new Refusal(503, message);
    };
  }

  public byte[] body() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("status", status)
        .put("detail", detail)
        .put("error", detail)
        .toString()
        .getBytes(UTF_8);
  }

  WebEndpointResponse<Object> response() {
    return new WebEndpointResponse<>(body(), status, MimeType.valueOf(TYPE));
  }
}
