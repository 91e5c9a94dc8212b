package dev.semel.internal.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.semel.internal.content.Form;
import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.recovery.Operator;
import dev.semel.internal.settings.PathPattern;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The page and the HTTP API. Its calls block. It asks for no sign-in, so a front end must know who
 * may use it.
 */
public final class OnCallApi {
  /** Stands where a reference would. No reference is that short. */
  public static final String SUMMARY = "summary";

  /** The largest request body, which leaves room for a resolution of 1MB in a JSON string. */
  public static final int LARGEST_BODY = 4 << 20;

  private static final Map<String, String> PAGE_TYPES =
      Map.of("html", "text/html", "css", "text/css", "js", "text/javascript");
  private static final ObjectReader JSON =
      new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Calls calls;
  private final boolean readOnly;

  /**
   * A whole request, from a front end that has no rules of its own.
   *
   * @param query as it was sent, or null
   * @param body at most one byte more than {@link #LARGEST_BODY}
   * @param who names the signed-in user in the log
   */
  public record Request(BrowserRules head, @Nullable String query, byte[] body, String who) {}

  public OnCallApi(Operator operator, boolean readOnly) {
    calls = new Calls(operator);
    this.readOnly = readOnly;
  }

  public Response answer(Request request) {
    BrowserRules head = request.head();
    Response redirect = head.redirect(request.query());
    if (redirect != null) {
      return redirect;
    }
    if (head.isCrossSiteChange()) {
      return Response.refusal(403, "A page of another origin may not change records.");
    }
    if (head.hasUnreadBody()) {
      return Response.BODY_OF_DELETE;
    }
    boolean isPost = head.method().equals("POST");
    if (isPost && !HeaderValue.parse(head.header("Content-Type")).isJson()) {
      return Response.refusal(
          415, "Every POST needs Content-Type: application/json, also with no body.");
    }
    if (request.body().length > LARGEST_BODY) {
      return Response.refusal(413, "The body is over " + LARGEST_BODY + " bytes.");
    }
    Map<String, String> fields = queryOf(request.query());
    if (isPost && !addMembers(request.body(), fields)) {
      return Response.UNREADABLE_BODY;
    }
    return answer(head.method(), PathPattern.split(head.rest()), new Fields(fields), request.who());
  }

  /**
   * For a front end that has applied the {@link BrowserRules}, and has read the query or the body.
   */
  public Response answer(String method, List<String> path, Fields fields, String who) {
    try {
      fields.requireNotEmpty("version");
      fields.requireNotEmpty("key");
      if (method.equals("GET") || method.equals("HEAD")) {
        return read(path, fields);
      }
      return readOnly
          ? Response.refusal(405, "This endpoint is read-only.")
          : change(method, path, fields, calls.by(who));
    } catch (IllegalArgumentException e) {
      return Response.refusal(400, String.valueOf(e.getMessage()));
    } catch (StoreException e) {
      return Response.refusal(
          e.kind() == StoreException.Kind.UNREADABLE ? 500 : 503, String.valueOf(e.getMessage()));
    }
  }

  private Response read(List<String> path, Fields fields) {
    if (path.equals(List.of(SUMMARY))) {
      return Response.json(calls.summary(readOnly));
    }
    if (path.equals(List.of("export", "unsettled.csv"))) {
      return new Response(
          200, "text/csv;charset=UTF-8", calls.export(fields).getBytes(UTF_8), null);
    }
    if (path.size() > 1) {
      return pageFile(String.join("/", path));
    }
    return (path.isEmpty() ? calls.search(fields) : calls.show(path.get(0)))
        .map(Response::json)
        .orElse(
            Response.refusal(
                404,
                "There is no such record. It may have expired."
                    + (path.isEmpty() && fields.text("operation") == null
                        ? " A key belongs to its caller, so check 'caller' and 'tenant', or search"
                            + " the unsettled runs with 'q'."
                        : "")));
  }

  private static Response change(String method, List<String> path, Fields fields, Calls calls) {
    if (method.equals("DELETE") && path.size() == 1) {
      return Response.json(calls.act(path.get(0), "forget", fields));
    }
    if (!method.equals("POST") || path.isEmpty() || path.size() > 2) {
      return Response.refusal(
          405, "A change is a POST to a record or to one of its actions, or a DELETE of a record.");
    }
    String action = path.size() == 1 ? "resolve" : path.get(1);
    return Response.json(
        path.get(0).equals("all")
            ? calls.actOnAll(action, fields)
            : calls.act(path.get(0), action, fields));
  }

  /** The files never change: the page's scripts fetch all that it shows. */
  private static Response pageFile(String path) {
    String type =
        path.matches("page/[a-z]+\\.[a-z]+")
            ? PAGE_TYPES.get(path.substring(path.indexOf('.') + 1))
            : null;
    try (InputStream file = type == null ? null : OnCallApi.class.getResourceAsStream(path)) {
      return file == null
          ? Response.refusal(
              404, "The page is at " + BrowserRules.PAGE + ", and an action needs POST.")
          : new Response(200, type + ";charset=UTF-8", file.readAllBytes(), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, String> queryOf(@Nullable String query) {
    Map<String, String> fields = new HashMap<>();
    Form form = Form.parse(requireNonNullElse(query, "").getBytes(UTF_8));
    if (form != null) {
      form.fields()
          .forEach(
              field ->
                  fields.put(new String(field.name(), UTF_8), new String(field.value(), UTF_8)));
    }
    return fields;
  }

  /** False unless the body is empty, or an object of plain values. */
  private static boolean addMembers(byte[] body, Map<String, String> fields) {
    try {
      JsonNode object = JSON.readTree(body);
      object
          .properties()
          .forEach(member -> fields.put(member.getKey(), member.getValue().asText("")));
      return object.isMissingNode()
          || (object.isObject()
              && object.properties().stream()
                  .noneMatch(member -> member.getValue().isContainerNode()));
    } catch (IOException malformed) {
      return false;
    }
  }
}
