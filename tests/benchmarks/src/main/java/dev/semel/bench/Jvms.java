package dev.semel.bench;

import dev.semel.rig.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts and stops the applications that are measured. */
final class Jvms {
  private Jvms() {}

  /** With the starter, which the plain application must not have. */
  static String starterClassPath() throws IOException {
    return "tests/benchmarks/target/classes:"
        + Files.readString(Path.of("tests/benchmarks/target/starter-classpath"));
  }

  /** With a heap of 256MB. */
  static Child start(List<String> options, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms256m", "-Xmx256m"));
    command.addAll(options);
    command.addAll(List.of(arguments));
    return new Child(command);
  }

  /** Lets it shut down, so that a profiler can write its file. */
  static void stop(Child application) {
    application.terminate();
    application.exitCode();
    application.close();
  }
}
