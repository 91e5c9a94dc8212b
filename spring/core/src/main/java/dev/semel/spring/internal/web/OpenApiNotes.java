package dev.semel.spring.internal.web;

import static java.util.Objects.requireNonNullElseGet;

import dev.semel.Attempt;
import dev.semel.internal.http.Route;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.media.BooleanSchema;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.HeaderParameter;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;

/**
 * Shows the key header, the replay header and the refusals on each guarded operation, and the
 * refusals of each that takes an {@code IfMatch}. What the application has written stays.
 */
public record OpenApiNotes(ConfiguredRoutes configured, DeclaredRoutes declared) {
  private static final String SCHEMA = "SemelProblem";
  private static final String REPLAYED = "Idempotent-Replayed";
  private static final String IF_MATCH = "The ETag that was read, with its double quotes.";
  private static final Map<String, String> REFUSALS =
      Map.of(
          "400", "The idempotency key is missing or invalid, or the request is.",
          "409", "The same request is still running. Send it again after Retry-After seconds.",
          "422", "The key was used for another request, or the request is a duplicate.",
          "503",
              "The request cannot be finished now. Send it again, with the same key, after"
                  + " Retry-After seconds.");

  public void addTo(OpenAPI api) {
    if (api.getPaths() == null) {
      return;
    }
    api.getPaths()
        .forEach(
            (path, item) ->
                item.readOperationsMap()
                    .forEach(
                        (method, operation) -> {
                          Route own = declared.find(method.name(), path);
                          Route route = own != null ? own : configured.find(method.name(), path);
                          if (route != null) {
                            describe(api, operation, route);
                          }
                          describeCondition(api, operation, route != null);
                        }));
  }

  /** Springdoc takes Semel's parameters for query parameters. Null removes one. */
  public static @Nullable Parameter describeParameter(Parameter guessed, MethodParameter declared) {
    String type = declared.nestedIfOptional().getNestedParameterType().getName();
    if (type.equals("dev.semel.concurrency.IfMatch")) {
      return new HeaderParameter()
          .name("If-Match")
          .required(declared.getParameterType() != Optional.class)
          .description(IF_MATCH)
          .schema(new StringSchema());
    }
    return type.equals(Attempt.class.getName()) ? null : guessed;
  }

  private static void describe(OpenAPI api, Operation operation, Route route) {
    route
        .keyHeader()
        .filter(
            name ->
                operation.getParameters() == null
                    || operation.getParameters().stream()
                        .noneMatch(given -> name.equalsIgnoreCase(given.getName())))
        .ifPresent(
            name ->
                operation.addParametersItem(
                    new HeaderParameter()
                        .name(name)
                        .required(route.requiresKey())
                        .description(
                            "A new value, such as a UUID, for each request, and the same for its"
                                + " retries.")
                        .schema(new StringSchema().maxLength(255))));
    new TreeMap<>(REFUSALS).forEach((status, meaning) -> refuse(api, operation, status, meaning));
    operation
        .getResponses()
        .forEach(
            (status, answer) -> {
              if (status.startsWith("2")
                  && (answer.getHeaders() == null || !answer.getHeaders().containsKey(REPLAYED))) {
                answer.addHeaderObject(
                    REPLAYED,
                    new Header()
                        .description(
                            "True if this is the stored response to an earlier request, and nothing"
                                + " ran again.")
                        .schema(new BooleanSchema()));
              }
            });
    summarize(
        operation,
        route
            .keyHeader()
            .map(name -> "Safe to retry with the same " + name)
            .orElse("Runs once, however often it is sent"));
  }

  private static void describeCondition(OpenAPI api, Operation operation, boolean guarded) {
    Stream.ofNullable(operation.getParameters())
        .flatMap(List::stream)
        .filter(parameter -> IF_MATCH.equals(parameter.getDescription()))
        .forEach(
            condition -> {
              refuse(api, operation, "400", "If-Match is malformed, or the request is invalid.");
              refuse(
                  api,
                  operation,
                  "412",
                  "The resource has changed since it was read, and this change was not saved. Read"
                      + " it again for its ETag."
                      + (guarded ? " Send the corrected request with a new idempotency key." : ""));
              if (Boolean.TRUE.equals(condition.getRequired())) {
                refuse(
                    api,
                    operation,
                    "428",
                    "If-Match is missing. Read the resource, and send its ETag.");
              }
              summarize(operation, "Changes the version that If-Match names");
            });
  }

  private static void summarize(Operation operation, String summary) {
    if (operation.getSummary() == null) {
      operation.setSummary(summary);
    }
  }

  private static void refuse(OpenAPI api, Operation operation, String status, String meaning) {
    api.schema(SCHEMA, problemSchema());
    operation.setResponses(requireNonNullElseGet(operation.getResponses(), ApiResponses::new));
    var problem = new MediaType().schema(new Schema<>().$ref(SCHEMA));
    operation
        .getResponses()
        .putIfAbsent(
            status,
            new ApiResponse()
                .description(meaning)
                .content(new Content().addMediaType("application/problem+json", problem)));
  }

  private static Schema<?> problemSchema() {
    var schema = new ObjectSchema();
    List.of("type", "title", "code", "detail")
        .forEach(member -> schema.addProperty(member, new StringSchema()));
    return schema.addProperty("status", new IntegerSchema());
  }
}
