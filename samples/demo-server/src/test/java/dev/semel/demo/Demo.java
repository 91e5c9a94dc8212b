package dev.semel.demo;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;

/** The built jar, copied away from the build and started. */
final class Demo implements AutoCloseable {
  private static final Path JAR = copy();

  final int port;
  final Child process;

  Demo(String... flags) {
    this(Io.freePort(), flags);
  }

  Demo(int port, String... flags) {
    this.port = port;
    process =
        run(Stream.concat(Stream.of("--port", Integer.toString(port)), Stream.of(flags))
                .toArray(String[]::new))
            .awaitOutput("curl");
  }

  static Child run(String... flags) {
    return Child.java(
        Stream.concat(Stream.of("-jar", JAR.toString()), Stream.of(flags)).toArray(String[]::new));
  }

  Http post(String path) {
    return Http.post(port, path);
  }

  int payments() {
    return Http.get(port, "/payments").send().json().size();
  }

  @Override
  public void close() {
    process.terminate();
    process.exitCode();
    process.close();
  }

  private static Path copy() {
    Path copy = Io.get(() -> Files.createTempFile("semel-demo-", ".jar"));
    copy.toFile().deleteOnExit();
    return Io.get(
        () ->
            Files.copy(
                Path.of("target/semel-demo.jar"), copy, StandardCopyOption.REPLACE_EXISTING));
  }
}
