package dev.semel.spring.internal.web;

import static java.util.Objects.requireNonNullElseGet;

import dev.semel.Attempt;
import dev.semel.internal.http.Route;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.media.IntegerSchema;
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
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;

/** Shows the key header and the refusals on each guarded operation. */
public record OpenApiNotes(ConfiguredRoutes configured, DeclaredRoutes declared) {
  private static final String SCHEMA = "SemelProblem";
  private static final Map<String, String> REFUSALS =
      new TreeMap<>(
          Map.of(
              "400", "The idempotency key is missing or invalid.",
              "409", "The same request is still running. Send it again after Retry-After seconds.",
              "422", "The key was used for another request, or the request is a duplicate."));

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
                            api.schema(SCHEMA, problemSchema());
                            describe(operation, route);
                          }
                        }));
  }

  /** Springdoc takes Semel's parameters for query parameters. Null removes one. */
  public static @Nullable Parameter describeParameter(Parameter guessed, MethodParameter declared) {
    String type = declared.nestedIfOptional().getNestedParameterType().getName();
    if (type.equals("dev.semel.concurrency.IfMatch")) {
      return new HeaderParameter()
          .name("If-Match")
          .required(declared.getParameterType() != Optional.class)
          .description("The ETag that was read, with its double quotes.")
          .schema(new StringSchema());
    }
    return type.equals(Attempt.class.getName()) ? null : guessed;
  }

  private static void describe(io.swagger.v3.oas.models.Operation operation, Route route) {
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
    ApiResponses answers = requireNonNullElseGet(operation.getResponses(), ApiResponses::new);
    REFUSALS.forEach(
        (status, meaning) ->
            answers.putIfAbsent(
                status,
                new ApiResponse()
                    .description(meaning)
                    .content(
                        new io.swagger.v3.oas.models.media.Content()
                            .addMediaType(
                                "application/problem+json",
                                new io.swagger.v3.oas.models.media.MediaType()
                                    .schema(new Schema<>().$ref(SCHEMA))))));
    operation.setResponses(answers);
  }

  private static Schema<?> problemSchema() {
    var schema = new ObjectSchema();
    List.of("type", "title", "code", "detail")
        .forEach(member -> schema.addProperty(member, new StringSchema()));
    return schema.addProperty("status", new IntegerSchema());
  }
}
