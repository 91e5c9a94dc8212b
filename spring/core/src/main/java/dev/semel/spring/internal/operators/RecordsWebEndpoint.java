package dev.semel.spring.internal.operators;

import dev.semel.internal.engine.Engine;
import dev.semel.store.StoreException;
import java.security.Principal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.lang.Nullable;

/**
 * The endpoint over HTTP, with its page. A failure is answered here, because Boot's error page
 * would hide its message. In WebFlux, Actuator makes these calls off the event loop.
 */
@EndpointWebExtension(endpoint = RecordsEndpoint.class)
public class RecordsWebEndpoint {
  /** Stands where a reference would. No reference is that short. */
  static final String SUMMARY = "summary";

  private final PageFiles page = new PageFiles();
  private final RecordsEndpoint endpoint;
  private final Engine engine;
  private final boolean readOnly;

  RecordsWebEndpoint(RecordsEndpoint endpoint, Engine engine, boolean readOnly) {
    this.endpoint = endpoint;
    this.engine = engine;
    this.readOnly = readOnly;
  }

  @ReadOperation
  public WebEndpointResponse<Object> find(@Selector String reference) {
    return answer(() -> reference.equals(SUMMARY) ? summary() : endpoint.find(reference));
  }

  @ReadOperation
  public WebEndpointResponse<Object> search(
      @Nullable String key,
      @Nullable String caller,
      @Nullable String tenant,
      @Nullable String operation,
      @Nullable String keySpace,
      @Nullable String after,
      @Nullable String limit) {
    return answer(
        () ->
            endpoint.search(
                key, caller, tenant, operation, keySpace, after, number("limit", limit)));
  }

  @ReadOperation(produces = {"text/html", "text/css", "text/javascript"})
  public WebEndpointResponse<Object> page(@Selector String folder, @Selector String file) {
    return page.find(folder, file);
  }

  @WriteOperation
  public WebEndpointResponse<Object> resolve(
      @Selector String reference,
      @Nullable String status,
      @Nullable String contentType,
      @Nullable String location,
      @Nullable String body,
      @Nullable String result,
      @Nullable Principal principal) {
    return answer(
        () ->
            endpoint.resolve(
                reference,
                number("status", status),
                contentType,
                location,
                body,
                result,
                principal));
  }

  @WriteOperation
  public WebEndpointResponse<Object> change(
      @Selector String reference,
      @Selector String action,
      @Nullable String step,
      @Nullable String result,
      @Nullable Principal principal) {
    return answer(() -> endpoint.change(reference, action, step, result, principal));
  }

  @DeleteOperation
  public WebEndpointResponse<Object> forget(
      @Selector String reference, @Nullable Principal principal) {
    return answer(() -> endpoint.forget(reference, principal));
  }

  /** The page needs {@code readOnly} also while the store cannot count. */
  private Map<String, Object> summary() {
    Map<String, Object> members = new LinkedHashMap<>(Map.of("readOnly", readOnly));
    try {
      var totals = engine.operator().totals();
      members.put("unsettled", totals.count());
      if (totals.oldest() != null) {
        members.put("oldestStartedAt", totals.oldest().toString());
      }
    } catch (StoreException e) {
      members.put("uncounted", String.valueOf(e.getMessage()));
    }
    return members;
  }

  private static @Nullable Integer number(String name, @Nullable String text) {
    if (text == null || text.isBlank()) {
      return null;
    }
    if (!text.strip().matches("-?\\d{1,9}")) {
      throw new IllegalArgumentException("The " + name + " must be a whole number");
    }
    return Integer.valueOf(text.strip());
  }

  private static WebEndpointResponse<Object> answer(Supplier<Map<String, ?>> call) {
    try {
      Map<String, ?> found = call.get();
      return found == null
          ? new Refusal(404, "There is no such record. It may have expired.").response()
          : new WebEndpointResponse<>(found);
    } catch (IllegalArgumentException e) {
      return new Refusal(400, String.valueOf(e.getMessage())).response();
    } catch (StoreException e) {
      return Refusal.of(e).response();
    }
  }
}
