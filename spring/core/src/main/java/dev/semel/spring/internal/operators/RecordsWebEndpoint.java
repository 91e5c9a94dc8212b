package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.oncall.Fields;
import dev.semel.internal.oncall.OnCallApi;
import dev.semel.internal.oncall.Response;
import java.security.Principal;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.lang.Nullable;
import org.springframework.util.MimeType;

/**
 * Hands Actuator's HTTP requests to the {@link OnCallApi}. Actuator must be told each field by
 * name. In WebFlux it makes these calls off the event loop.
 */
@EndpointWebExtension(endpoint = RecordsEndpoint.class)
public class RecordsWebEndpoint {
  private final OnCallApi api;

  RecordsWebEndpoint(Engine engine, boolean readOnly) {
    api = new OnCallApi(engine.operator(), readOnly);
  }

  @ReadOperation
  public WebEndpointResponse<Object> find(@Selector String reference) {
    return answer("GET", List.of(reference), Fields.of(), null);
  }

  @ReadOperation
  public WebEndpointResponse<Object> search(
      @Nullable String key,
      @Nullable String caller,
      @Nullable String tenant,
      @Nullable String operation,
      @Nullable String keySpace,
      @Nullable String after,
      @Nullable String limit,
      @Nullable String q,
      @Nullable String endpoint,
      @Nullable String cause,
      @Nullable String since,
      @Nullable String before) {
    return answer(
        "GET",
        List.of(),
        Fields.of(
            "key",
            key,
            "caller",
            caller,
            "tenant",
            tenant,
            "operation",
            operation,
            "keySpace",
            keySpace,
            "after",
            after,
            "limit",
            limit,
            "q",
            q,
            "endpoint",
            endpoint,
            "cause",
            cause,
            "since",
            since,
            "before",
            before),
        null);
  }

  @ReadOperation(produces = {"text/html", "text/css", "text/javascript", "text/csv"})
  public WebEndpointResponse<Object> file(
      @Selector String folder,
      @Selector String file,
      @Nullable String q,
      @Nullable String endpoint,
      @Nullable String cause,
      @Nullable String since,
      @Nullable String before) {
    return answer(
        "GET",
        List.of(folder, file),
        Fields.of("q", q, "endpoint", endpoint, "cause", cause, "since", since, "before", before),
        null);
  }

  @WriteOperation
  public WebEndpointResponse<Object> resolve(
      @Selector String reference,
      @Nullable String status,
      @Nullable String contentType,
      @Nullable String location,
      @Nullable String body,
      @Nullable String result,
      @Nullable String version,
      @Nullable Principal principal) {
    return change(
        reference,
        "resolve",
        status,
        contentType,
        location,
        body,
        result,
        null,
        version,
        null,
        principal);
  }

  @WriteOperation
  public WebEndpointResponse<Object> change(
      @Selector String reference,
      @Selector String action,
      @Nullable String status,
      @Nullable String contentType,
      @Nullable String location,
      @Nullable String body,
      @Nullable String result,
      @Nullable String step,
      @Nullable String version,
      @Nullable String runs,
      @Nullable Principal principal) {
    return answer(
        "POST",
        List.of(reference, action),
        Fields.of(
            "status",
            status,
            "contentType",
            contentType,
            "location",
            location,
            "body",
            body,
            "result",
            result,
            "step",
            step,
            "version",
            version,
            "runs",
            runs),
        principal);
  }

  @DeleteOperation
  public WebEndpointResponse<Object> forget(
      @Selector String reference, @Nullable String version, @Nullable Principal principal) {
    return answer("DELETE", List.of(reference), Fields.of("version", version), principal);
  }

  private WebEndpointResponse<Object> answer(
      String method, List<String> path, Fields fields, @Nullable Principal principal) {
    Response answer = api.answer(method, path, fields, RecordsEndpoint.nameOf(principal));
    return new WebEndpointResponse<>(
        answer.body(), answer.status(), MimeType.valueOf(answer.type()));
  }
}
