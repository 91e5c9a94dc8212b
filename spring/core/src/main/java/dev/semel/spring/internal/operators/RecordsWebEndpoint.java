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
 * Hands Actuator's HTTP requests to the {@link OnCallApi}, with the fields that {@link AllFields}
 * supplies. In WebFlux Actuator makes these calls off the event loop.
 *
 * <p>Actuator lets a field overrule the part of the path that has its name, so those parts have
 * names that nobody sends by mistake.
 */
@EndpointWebExtension(endpoint = RecordsEndpoint.class)
public class RecordsWebEndpoint {
  private final OnCallApi api;

  RecordsWebEndpoint(Engine engine, boolean readOnly) {
    api = new OnCallApi(engine.operator(), readOnly);
  }

  @ReadOperation
  public WebEndpointResponse<Object> find(@Selector String recordInPath, Fields fields) {
    return answer("GET", List.of(recordInPath), fields, null);
  }

  @ReadOperation
  public WebEndpointResponse<Object> search(Fields fields) {
    return answer("GET", List.of(), fields, null);
  }

  @ReadOperation(produces = {"text/html", "text/css", "text/javascript", "text/csv"})
  public WebEndpointResponse<Object> file(
      @Selector String folder, @Selector String file, Fields fields) {
    return answer("GET", List.of(folder, file), fields, null);
  }

  @WriteOperation
  public WebEndpointResponse<Object> resolve(
      @Selector String recordInPath, Fields fields, @Nullable Principal principal) {
    return answer("POST", List.of(recordInPath), fields, principal);
  }

  @WriteOperation
  public WebEndpointResponse<Object> change(
      @Selector String recordInPath,
      @Selector String actionInPath,
      Fields fields,
      @Nullable Principal principal) {
    return answer("POST", List.of(recordInPath, actionInPath), fields, principal);
  }

  @DeleteOperation
  public WebEndpointResponse<Object> forget(
      @Selector String recordInPath, Fields fields, @Nullable Principal principal) {
    return answer("DELETE", List.of(recordInPath), fields, principal);
  }

  private WebEndpointResponse<Object> answer(
      String method, List<String> path, Fields fields, @Nullable Principal principal) {
    Response answer = api.answer(method, path, fields, RecordsEndpoint.nameOf(principal));
    return new WebEndpointResponse<>(
        answer.body(), answer.status(), MimeType.valueOf(answer.type()));
  }
}
