package dev.semel.rig;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A child process, with its output in a file. */
public final class Child implements AutoCloseable {
  private static final Set<Process> LIVING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> List.copyOf(LIVING).forEach(Process::destroyForcibly)));
  }

  private final Path log = Io.get(() -> Files.createTempFile("semel-test-", ".log"));
  private final Process process;

  public Child(List<String> command) {
    Tier.requireAllFor(command.get(0));
    process =
        Io.get(
            () ->
                new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start());
    LIVING.add(process);
    var unused = process.onExit().thenAccept(LIVING::remove);
  }

  /** A JVM that is tuned to start quickly. */
  public static Child java(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
    command.addAll(List.of(arguments));
    return new Child(command);
  }

  /** A JVM on this one's class path. */
  public static Child main(Class<?> main, String... arguments) {
    return java(
        Stream.concat(
                Stream.of("-cp", System.getProperty("java.class.path"), main.getName()),
                Stream.of(arguments))
            .toArray(String[]::new));
  }

  /** Runs a command that must succeed, and returns what it printed. */
  public static String run(List<String> command) {
    try (var child = new Child(command)) {
      // It may be what stops a server while this JVM shuts down.
      LIVING.remove(child.process);
      if (child.exitCode() != 0) {
        throw new IllegalStateException(command + " failed: " + child.output());
      }
      return child.output();
    }
  }

  public Child awaitPort(int port) {
    return awaitStart(() -> Io.listens(port));
  }

  public Child awaitOutput(String text) {
    return awaitStart(() -> output().contains(text));
  }

  public String output() {
    return new String(Io.get(() -> Files.readAllBytes(log)), UTF_8);
  }

  public long pid() {
    return process.pid();
  }

  public int exitCode() {
    return Io.get(() -> process.onExit().get(120, SECONDS)).exitValue();
  }

  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  /** Asks it to shut down, and does not wait. */
  public void terminate() {
    process.destroy();
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
    log.toFile().delete();
  }

  private Child awaitStart(BooleanSupplier started) {
    until(Duration.ofSeconds(90), () -> started.getAsBoolean() || !process.isAlive(), done -> done);
    if (!started.getAsBoolean()) {
      throw new IllegalStateException("It did not start: " + output());
    }
    return this;
  }

  private void signal(String name) {
    run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
  }
}
