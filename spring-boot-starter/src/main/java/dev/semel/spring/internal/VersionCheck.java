package dev.semel.spring.internal;

import dev.semel.internal.ArtifactVersions;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Calls {@link ArtifactVersions} before Spring inspects Semel's configuration classes. The first
 * release of semel-filter does not have it.
 */
final class VersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    try {
      ArtifactVersions.requireSame(VersionCheck.class);
    } catch (NoClassDefFoundError e) {
      throw new LinkageError(
          "Semel's artifacts must all have the same version, but semel-filter is older than"
              + " semel-spring-boot-starter. Import the BOM dev.semel:semel-bom, and declare them"
              + " with no version.");
    }
  }
}
