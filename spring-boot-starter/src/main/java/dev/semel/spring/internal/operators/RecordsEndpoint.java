package dev.semel.spring.internal.operators;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.RecordStatus;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.Operations;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.servlet.internal.HttpRecords;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.lang.Nullable;

/**
 * The operator's calls over Actuator, closed until {@code management.endpoint.semel.access} opens
 * them. Boot finds optional parameters by Spring's own {@code Nullable}.
 */
@Endpoint(id = "semel", defaultAccess = org.springframework.boot.actuate.endpoint.Access.NONE)
public class RecordsEndpoint {
  private final Engine engine;
  private final Records records;

  RecordsEndpoint(Engine engine) {
    this.engine = engine;
    records = new HttpRecords(engine.operator(), engine.namespace());
  }

  @ReadOperation
  public @Nullable Map<String, String> find(@Selector String reference) {
    return checked(() -> records.find(reference)).map(RecordsEndpoint::describe).orElse(null);
  }

  /**
   * By a principal's name or an operation's. With neither, the key is an anonymous or a global one.
   */
  @ReadOperation
  public @Nullable Map<String, String> search(
      String key,
      @Nullable String caller,
      @Nullable String tenant,
      @Nullable String operation,
      @Nullable String keySpace) {
    if (operation != null) {
      return find(Operations.reference(engine, operation, key));
    }
    String[] tenants = tenant == null ? new String[0] : tenant.split(",", -1);
    return (caller != null
            ? Stream.of(checked(() -> Caller.named(caller)))
            : Stream.of(Caller.anonymous(), Caller.global()))
        .map(each -> each.inTenant(tenants))
        .map(
            each ->
                find(
                    keySpace == null
                        ? records.reference(each, key)
                        : checked(() -> records.reference(each, keySpace, key))))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * With a {@code status} for a request's record, or with a {@code result} in JSON for an
   * operation's.
   */
  @WriteOperation
  public Map<String, Boolean> resolve(
      @Selector String reference,
      @Nullable Integer status,
      @Nullable String contentType,
      @Nullable String location,
      @Nullable String body,
      @Nullable String result) {
    return Map.of(
        "resolved",
        checked(
            () -> {
              if (status != null) {
                return records.resolve(reference, reply(status, contentType, location, body));
              }
              return Operations.resolve(engine, reference, json(result));
            }));
  }

  @DeleteOperation
  public Map<String, Boolean> forget(@Selector String reference) {
    return Map.of("forgotten", checked(() -> records.forget(reference)));
  }

  private static Reply reply(
      int status, @Nullable String contentType, @Nullable String location, @Nullable String body) {
    Reply reply =
        location == null ? Reply.of(status) : Reply.of(status).withHeader("Location", location);
    return body == null
        ? reply
        : reply.withBody(requireNonNullElse(contentType, "application/json"), body.getBytes(UTF_8));
  }

  private static byte[] json(@Nullable String result) {
    try {
      if (result != null && !new ObjectMapper().readTree(result).isMissingNode()) {
        return result.getBytes(UTF_8);
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("The result is not JSON", e);
    }
    throw new IllegalArgumentException(
        "Give a status for a request, or a result in JSON for an operation");
  }

  private static Map<String, String> describe(RecordStatus found) {
    Map<String, String> members = new LinkedHashMap<>();
    members.put("reference", found.reference());
    members.put("state", found.state().name().toLowerCase(Locale.ROOT));
    members.put("derivedKey", found.derivedKey());
    found.cause().ifPresent(cause -> members.put("cause", cause));
    return members;
  }

  private static <T> T checked(Supplier<T> call) {
    try {
      return call.get();
    } catch (IllegalArgumentException e) {
      throw new InvalidEndpointRequestException(e.getMessage(), e.getMessage(), e);
    }
  }
}
