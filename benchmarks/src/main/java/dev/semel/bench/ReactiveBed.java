package dev.semel.bench;

import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A WebFlux application, and the gateway's jar in front of a bare Netty server in that JVM. */
final class ReactiveBed implements Bed {
  private final Wrk wrk = new Wrk();
  private final RedisServer redis = RedisServer.start();
  private final int port = Io.freePort();
  private final int upstreamPort = Io.freePort();
  private final int gatewayPort = Io.freePort();
  private final Child application;
  private final Child gateway;

  ReactiveBed(List<String> jvmOptions) throws IOException {
    application =
        java(
            jvmOptions,
            "-cp",
            classPath(),
            // By name, as this JVM lacks WebFlux.
            "dev.semel.bench.ReactiveApplication",
            "--server.address=127.0.0.1",
            "--server.port=" + port,
            "--upstream=" + upstreamPort,
            "--semel.store=" + redis.url(),
            "--semel.paths=/webflux/**");
    gateway =
        java(
            jvmOptions,
            "-jar",
            "gateway/target/semel-gateway.jar",
            "--port=" + gatewayPort,
            "--upstream=http://127.0.0.1:" + upstreamPort,
            "--store=" + redis.url(),
            "--paths=/gateway/**");
    application.awaitPort(port);
    gateway.awaitOutput("Operators");
  }

  static List<Cell> cells() {
    return List.of(
        new Cell("webflux-floor", Cell.Kind.FIRST, 32),
        new Cell("webflux", Cell.Kind.FIRST, 32),
        new Cell("webflux-floor", Cell.Kind.REPLAY, 32),
        new Cell("webflux", Cell.Kind.REPLAY, 32),
        new Cell("gateway-unguarded", Cell.Kind.FIRST, 32),
        new Cell("gateway", Cell.Kind.FIRST, 32));
  }

  @Override
  public Sample measure(Cell cell, int seconds) {
    redis.cli("flushall");
    return wrk.measure(
        cell,
        seconds,
        cell.way().startsWith("gateway") ? gatewayPort : port,
        port,
        List.of(application.pid(), gateway.pid()),
        () -> Stream.of(redis.process().pid()),
        runs -> 0);
  }

  @Override
  public String logs() {
    return application.output() + gateway.output();
  }

  @Override
  public void close() {
    for (Child server : List.of(gateway, application)) {
      server.terminate();
      server.exitCode();
      server.close();
    }
    redis.close();
    wrk.close();
  }

  /** With the starter, which the plain application must not have. */
  static String classPath() throws IOException {
    return "benchmarks/target/classes:"
        + Files.readString(Path.of("benchmarks/target/starter-classpath"));
  }

  static Child java(List<String> jvmOptions, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms256m", "-Xmx256m"));
    command.addAll(jvmOptions);
    command.addAll(List.of(arguments));
    return new Child(command);
  }
}
