package dev.semel.internal;

import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Checks the versions in a Spring Boot application whose starter is of the first release. That
 * starter has no check, and Spring fails to inspect its classes before any other code of this jar
 * runs. Only Boot loads this class, so the jar does not need Spring.
 */
final class SpringVersionCheck
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    ArtifactVersions.requireSame(SpringVersionCheck.class);
  }
}
