package dev.semel.internal.settings;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArtifactVersionsTest {
  @Test
  void artifactOfAnotherVersionIsNamedBesideTheOthers(@TempDir Path artifact) throws IOException {
    Files.writeString(
        Files.createDirectory(artifact.resolve("META-INF")).resolve("semel.version"),
        "semel-redis-store 9.9\n");
    URL[] more = {artifact.toUri().toURL()};

    try (var loader = new URLClassLoader(more, getClass().getClassLoader())) {
      assertThatThrownBy(() -> ArtifactVersions.requireSame(loader))
          .isInstanceOf(LinkageError.class)
          .message()
          .matches(".* has semel-[a-z]+ \\d\\S+, semel-redis-store 9.9. Import the BOM .*");
    }
  }
}
