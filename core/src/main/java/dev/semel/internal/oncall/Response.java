package dev.semel.internal.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.http.ProblemDetails;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An answer of the page or the API. A front end sends it with {@link BrowserRules#HEADERS}, and a
 * location is relative.
 */
public record Response(int status, String type, byte[] body, @Nullable String location) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static final Response UNREADABLE_BODY =
      refusal(
          400,
          "The body must be one JSON object whose members are strings or numbers. Write body and"
              + " result as strings, as in {\"result\":\"{\\\"id\\\":42}\"}.");

  public static final Response BODY_OF_DELETE =
      refusal(400, "A DELETE takes no body. Put the version into its query.");

  /** A problem document that says why the API did not do what it was asked. */
  public static Response refusal(int status, String detail) {
    byte[] body =
        JSON.createObjectNode()
            .put("status", status)
            .put("detail", detail)
            .put("error", detail)
            .toString()
            .getBytes(UTF_8);
    return new Response(status, ProblemDetails.MEDIA_TYPE, body, null);
  }

  static Response json(Map<String, ?> members) {
    return new Response(
        200, "application/json", JSON.valueToTree(members).toString().getBytes(UTF_8), null);
  }

  static Response redirect(String location) {
    return new Response(302, "text/plain", new byte[0], location);
  }
}
