package dev.semel.spring.internal.settings;

import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Holds unless {@code semel.enabled} is false. */
public final class WhenEnabled implements org.springframework.context.annotation.Condition {
  @Override
  public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
    return SemelProperties.peek(context.getEnvironment(), StarterSettings.ENABLED);
  }
}
