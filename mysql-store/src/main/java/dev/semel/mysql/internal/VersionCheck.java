package dev.semel.mysql.internal;

import dev.semel.internal.ArtifactVersions;

/** Calls {@link ArtifactVersions}, which the first release of semel-filter does not have. */
final class VersionCheck {
  private VersionCheck() {}

  static void run() {
    try {
      ArtifactVersions.requireSame(VersionCheck.class);
    } catch (NoClassDefFoundError e) {
      throw new LinkageError(
          "Semel's artifacts must all have the same version, but semel-filter is older than"
              + " semel-mysql-store. Import the BOM dev.semel:semel-bom, and declare them with"
              + " no version.");
    }
  }
}
