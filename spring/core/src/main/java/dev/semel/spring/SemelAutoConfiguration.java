package dev.semel.spring;

import dev.semel.spring.internal.Stack;
import dev.semel.spring.internal.checks.ChecksConfiguration;
import dev.semel.spring.internal.core.CoreConfiguration;
import dev.semel.spring.internal.methods.MethodsConfiguration;
import dev.semel.spring.internal.operators.OperatorsConfiguration;
import dev.semel.store.Store;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Sets Semel up from the {@code semel.*} properties. A bean of type {@link Store} takes the place
 * of {@code semel.store}, and beans of the hooks' types are used as they are.
 */
@AutoConfiguration
@Import({
  CoreConfiguration.class,
  Stack.Selector.class,
  MethodsConfiguration.class,
  OperatorsConfiguration.class,
  ChecksConfiguration.class
})
public final class SemelAutoConfiguration {
  SemelAutoConfiguration() {}
}
