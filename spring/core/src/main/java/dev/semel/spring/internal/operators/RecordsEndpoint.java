package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.internal.oncall.Calls;
import dev.semel.internal.oncall.Fields;
import java.security.Principal;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.lang.Nullable;

/**
 * The operator's calls over Actuator, closed until {@code management.endpoint.semel.access} opens
 * them. JMX calls them as they are, and HTTP goes through {@link RecordsWebEndpoint}. Boot finds
 * optional parameters by Spring's own {@code Nullable}, and JMX passes them by position, so a new
 * one goes last.
 */
@Endpoint(id = "semel", defaultAccess = Access.NONE)
public class RecordsEndpoint {
  static final EndpointId ID = EndpointId.of("semel");

  private final Calls calls;

  RecordsEndpoint(Engine engine) {
    calls = new Calls(engine.operator());
  }

  @ReadOperation
  public @Nullable Map<String, Object> find(@Selector String reference) {
    return calls.show(reference).orElse(null);
  }

  @ReadOperation
  public @Nullable Map<String, Object> search(
      @Nullable String key,
      @Nullable String caller,
      @Nullable String tenant,
      @Nullable String operation,
      @Nullable String keySpace,
      @Nullable String after,
      @Nullable Integer limit,
      @Nullable String q) {
    return calls
        .search(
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
                q))
        .orElse(null);
  }

  @WriteOperation
  public Map<String, Object> resolve(
      @Selector String reference,
      @Nullable Integer status,
      @Nullable String contentType,
      @Nullable String location,
      @Nullable String body,
      @Nullable String result,
      @Nullable Principal principal) {
    return calls
        .by(nameOf(principal))
        .act(
            reference,
            "resolve",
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
                result));
  }

  @WriteOperation
  public Map<String, Object> change(
      @Selector String reference,
      @Selector String action,
      @Nullable String step,
      @Nullable String result,
      @Nullable Principal principal) {
    return calls
        .by(nameOf(principal))
        .act(reference, action, Fields.of("step", step, "result", result));
  }

  @DeleteOperation
  public Map<String, Object> forget(@Selector String reference, @Nullable Principal principal) {
    return calls.by(nameOf(principal)).act(reference, "forget", Fields.of());
  }

  static String nameOf(@Nullable Principal principal) {
    String name = principal == null ? null : principal.getName();
    return name == null || name.isBlank() ? "an unnamed caller of Actuator" : name;
  }
}
