package dev.semel.bench;

import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.io.IOException;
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
        Jvms.start(
            jvmOptions,
            "-cp",
            Jvms.starterClassPath(),
            // By name, as this JVM lacks WebFlux.
            "dev.semel.bench.ReactiveApplication",
            "--server.address=127.0.0.1",
            "--server.port=" + port,
            "--upstream=" + upstreamPort,
            "--semel.store=" + redis.url(),
            "--semel.scope-headers=" + Input.USER_HEADER,
            "--semel.paths=/webflux/**");
    gateway =
        Jvms.start(
            jvmOptions,
            "-jar",
            "gateway/target/semel-gateway.jar",
            "--port=" + gatewayPort,
            "--upstream=http://127.0.0.1:" + upstreamPort,
            "--store=" + redis.url(),
            "--namespace=gateway",
            "--scope-headers=" + Input.USER_HEADER,
            "--paths=/gateway/**");
    application.awaitPort(port);
    gateway.awaitOutput("Operators");
  }

  static List<Cell> webFluxCells(boolean wide) {
    return Stream.of(Cell.Kind.FIRST, Cell.Kind.REPLAY)
        .flatMap(kind -> Cell.of(kind, inputs(wide), "webflux-floor", "webflux").stream())
        .toList();
  }

  static List<Cell> gatewayCells(boolean wide) {
    return Cell.of(Cell.Kind.FIRST, inputs(wide), "gateway-unguarded", "gateway");
  }

  private static List<Input> inputs(boolean wide) {
    return wide ? List.of(Input.SMALL, Input.LARGE, Input.TOKEN) : List.of(Input.ORDER);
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
    Jvms.stop(gateway);
    Jvms.stop(application);
    redis.close();
    wrk.close();
  }
}
