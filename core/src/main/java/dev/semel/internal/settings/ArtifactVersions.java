package dev.semel.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.List;

/**
 * Stops start-up if Semel's artifacts have different versions. They call each other's internal
 * classes, so a mixture would otherwise fail in the middle of a run. The build puts a file with its
 * name and version into each artifact.
 */
final class ArtifactVersions {
  private ArtifactVersions() {}

  /** Throws an error, which unlike an exception leaves a static initializer unwrapped. */
  static void requireSame(ClassLoader loader) {
    List<String> found =
        loader.resources("META-INF/semel.version").map(ArtifactVersions::read).sorted().toList();
    if (found.stream().map(each -> each.substring(each.indexOf(' '))).distinct().count() > 1) {
      throw new LinkageError(
          "Semel's artifacts must all have the same version, but the class path has "
              + String.join(", ", found)
              + ". Import the BOM dev.semel:semel-bom, and declare them with no version.");
    }
  }

  private static String read(URL file) {
    try {
      URLConnection connection = file.openConnection();
      // A cached connection would keep the jar open after its application is undeployed.
      connection.setUseCaches(false);
      try (InputStream text = connection.getInputStream()) {
        return new String(text.readAllBytes(), UTF_8).strip();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
