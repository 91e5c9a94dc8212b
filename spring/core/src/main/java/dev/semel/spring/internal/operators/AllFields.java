package dev.semel.spring.internal.operators;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.oncall.Fields;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.core.convert.support.DefaultConversionService;

/**
 * Gives an Actuator operation that takes {@link Fields} all that was sent. Actuator itself passes
 * only the names that it knows, and would drop a misspelt one in silence.
 */
final class AllFields implements OperationInvokerAdvisor {
  @Override
  public OperationInvoker apply(
      EndpointId endpoint,
      OperationType type,
      OperationParameters parameters,
      OperationInvoker invoker) {
    if (parameters.stream().noneMatch(parameter -> parameter.getType().equals(Fields.class))) {
      return invoker;
    }
    return call ->
        invoker.invoke(
            new InvocationContext(
                requireNonNull(call.resolveArgument(SecurityContext.class)),
                call.getArguments(),
                OperationArgumentResolver.of(Fields.class, () -> fieldsOf(call, parameters))));
  }

  /** The parts of the path are among the arguments, under the names of their parameters. */
  private static Fields fieldsOf(InvocationContext call, OperationParameters parameters) {
    Map<String, String> fields = new HashMap<>();
    call.getArguments()
        .forEach(
            (name, value) -> {
              String text =
                  DefaultConversionService.getSharedInstance().convert(value, String.class);
              fields.put(name, requireNonNullElse(text, ""));
            });
    parameters.forEach(parameter -> fields.remove(parameter.getName()));
    return new Fields(fields);
  }
}
