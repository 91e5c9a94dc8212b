package dev.semel.spring.internal.operators;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.RecordStatus;
import dev.semel.internal.engine.Engine;
import dev.semel.internal.operations.Operations;
import dev.semel.servlet.Caller;
import dev.semel.servlet.Records;
import dev.semel.servlet.Reply;
import dev.semel.servlet.internal.HttpRecords;
import java.security.Principal;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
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
 * them. JMX calls them as they are, and HTTP through {@link RecordsWebEndpoint}. Boot finds
 * optional parameters by Spring's own {@code Nullable}, and JMX passes them by position, so a new
 * one goes last.
 */
@Endpoint(id = "semel", defaultAccess = Access.NONE)
public class RecordsEndpoint {
  static final EndpointId ID = EndpointId.of("semel");

  private static final int PAGE_SIZE = 100;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Engine engine;
  private final Records records;

  RecordsEndpoint(Engine engine) {
    this.engine = engine;
    records = new HttpRecords(engine.operator(), engine.namespace());
  }

  @ReadOperation
  public @Nullable Map<String, Object> find(@Selector String reference) {
    return records.find(reference).map(RecordJson::of).orElse(null);
  }

  /**
   * With no key, a page of the unsettled runs. With one, its record, by a principal's name or an
   * operation's. With neither name, the key is an anonymous or a global one.
   */
  @ReadOperation
  public @Nullable Map<String, Object> search(
      @Nullable String key,
      @Nullable String caller,
      @Nullable String tenant,
      @Nullable String operation,
      @Nullable String keySpace,
      @Nullable String after,
      @Nullable Integer limit) {
    if (key == null) {
      require(
          Stream.of(caller, tenant, operation, keySpace).allMatch(Objects::isNull),
          "caller, tenant, operation and keySpace find one record, and need its key. The list"
              + " takes only after and limit.");
      return RecordJson.of(
          records.unsettled(
              after == null || after.isBlank() ? null : after.strip(),
              requireNonNullElse(limit, PAGE_SIZE)));
    }
    if (operation != null) {
      return find(Operations.reference(engine, operation, key));
    }
    String[] tenants = tenant == null ? new String[0] : tenant.split(",", -1);
    return (caller != null
            ? Stream.of(Caller.named(caller))
            : Stream.of(Caller.anonymous(), Caller.global()))
        .map(each -> each.inTenant(tenants))
        .map(
            each ->
                find(
                    keySpace == null
                        ? records.reference(each, key)
                        : records.reference(each, keySpace, key)))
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
      @Nullable String result,
      @Nullable Principal principal) {
    require(
        status != null || result != null,
        "Give a status for a request, or a result in JSON for an operation");
    // A record of format 1 does not say which kind it is.
    RecordStatus known =
        records.find(reference).filter(found -> found.route().isPresent()).orElse(null);
    if (status != null) {
      require(
          known == null || !known.isOperation(),
          "This record is an operation's. Give a result in JSON, and no status.");
      return Map.of(
          "resolved", by(principal).resolve(reference, reply(status, contentType, location, body)));
    }
    require(
        known == null || known.isOperation(),
        "This record is a request's. Give the status that its retries should get.");
    return Map.of(
        "resolved",
        Operations.resolve(
            engine.operator().by(name(principal)), reference, json(result).getBytes(UTF_8)));
  }

  @WriteOperation
  public Map<String, Boolean> change(
      @Selector String reference,
      @Selector String action,
      @Nullable String step,
      @Nullable String result,
      @Nullable Principal principal) {
    Records records = by(principal);
    return switch (action.toLowerCase(Locale.ROOT)) {
      case "erase" -> Map.of("erased", records.erase(reference));
      case "resume" -> Map.of("resumed", records.resume(reference));
      case "resolve-step" ->
          Map.of("resolved", records.resolveStep(reference, named(step), json(result)));
      case "forget-step" -> Map.of("forgotten", records.forgetStep(reference, named(step)));
      default ->
          throw new IllegalArgumentException(
              "The actions are erase, resume, resolve-step and forget-step");
    };
  }

  @DeleteOperation
  public Map<String, Boolean> forget(@Selector String reference, @Nullable Principal principal) {
    return Map.of("forgotten", by(principal).forget(reference));
  }

  private Records by(@Nullable Principal principal) {
    return records.by(name(principal));
  }

  private static String name(@Nullable Principal principal) {
    String name = principal == null ? null : principal.getName();
    return name == null || name.isBlank() ? "an unnamed caller of Actuator" : name;
  }

  private static Reply reply(
      int status, @Nullable String contentType, @Nullable String location, @Nullable String body) {
    require(
        contentType == null || contentType.chars().noneMatch(Character::isISOControl),
        "A contentType cannot hold line ends or other control characters");
    Reply reply =
        location == null ? Reply.of(status) : Reply.of(status).withHeader("Location", location);
    return body == null
        ? reply
        : reply.withBody(requireNonNullElse(contentType, "application/json"), body.getBytes(UTF_8));
  }

  private static String named(@Nullable String step) {
    if (step == null || step.isBlank()) {
      throw new IllegalArgumentException("Give the name of the step that is in doubt as step");
    }
    return step;
  }

  private static String json(@Nullable String result) {
    try {
      if (result != null && !JSON.readTree(result).isMissingNode()) {
        return result;
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("The result is not JSON: " + e.getOriginalMessage(), e);
    }
    throw new IllegalArgumentException(
        "Give the result as JSON in a string. For work that returns nothing it is \"null\".");
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
