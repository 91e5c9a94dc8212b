package dev.semel.bench;

import dev.semel.rig.Child;
import dev.semel.rig.Io;
import dev.semel.rig.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** {@link MvcApp} on Redis. */
final class MvcBed implements Bed {
  private final Wrk wrk = new Wrk();
  private final RedisServer redis = RedisServer.start();
  private final int port = Io.freePort();
  private final Child application;

  MvcBed(List<String> jvmOptions) throws IOException {
    application = start(jvmOptions, port, redis, true).awaitPort(port);
  }

  static Child start(List<String> jvmOptions, int port, RedisServer redis, boolean withSemel)
      throws IOException {
    return Jvms.start(
        jvmOptions,
        "-cp",
        Jvms.starterClassPath(),
        // By name, as this JVM lacks the starter.
        "dev.semel.bench.MvcApp",
        "--server.address=127.0.0.1",
        "--server.port=" + port,
        "--server.tomcat.max-keep-alive-requests=-1",
        "--redis=" + redis.port(),
        "--semel.enabled=" + withSemel,
        "--semel.store=" + redis.url(),
        "--semel.scope-headers=" + Input.USER_HEADER);
  }

  static List<Cell> cells() {
    return Stream.of(Cell.Kind.FIRST, Cell.Kind.REPLAY)
        .flatMap(
            kind -> Cell.of(kind, List.of(Input.SMALL, Input.LARGE), "mvc-floor", "mvc").stream())
        .toList();
  }

  @Override
  public Sample measure(Cell cell, int seconds) {
    redis.cli("flushall");
    return wrk.measure(
        cell,
        seconds,
        port,
        port,
        List.of(application.pid()),
        () -> Stream.of(redis.process().pid()),
        runs -> 0);
  }

  @Override
  public String logs() {
    return application.output();
  }

  @Override
  public void close() {
    Jvms.stop(application);
    redis.close();
    wrk.close();
  }
}
