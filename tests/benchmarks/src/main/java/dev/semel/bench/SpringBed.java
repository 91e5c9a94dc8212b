package dev.semel.bench;

import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Io;
import dev.semel.rig.PostgresServer;
import java.io.IOException;
import java.util.List;

/** {@link SpringApp} on PostgreSQL. */
final class SpringBed implements Bed {
  private final Wrk wrk = new Wrk();
  private final PostgresServer postgres = PostgresBed.start();
  private final Database database = postgres.newDatabase(PostgresBed.PURCHASES);
  private final int port = Io.freePort();
  private final Child application;

  SpringBed(List<String> jvmOptions) throws IOException {
    application =
        Jvms.start(
                jvmOptions,
                "-cp",
                Jvms.starterClassPath(),
                // By name, as this JVM lacks Spring's JDBC.
                "dev.semel.bench.SpringApp",
                "--server.address=127.0.0.1",
                "--server.port=" + port,
                "--server.tomcat.max-keep-alive-requests=-1",
                "--spring.datasource.url=" + database.url(),
                "--semel.store=datasource",
                "--semel.scope-headers=" + Input.USER_HEADER,
                "--semel.transactional=true",
                "--semel.paths=/spring-transactional/**")
            .awaitPort(port);
  }

  static List<Cell> cells() {
    return Cell.of(Cell.Kind.FIRST, 32, "spring-insert", "spring-transactional");
  }

  @Override
  public Sample measure(Cell cell, int seconds) {
    database.execute("truncate purchase, semel_record");
    return wrk.measure(
        cell,
        seconds,
        port,
        port,
        List.of(application.pid()),
        () -> PostgresBed.processes(postgres),
        runs -> 0);
  }

  @Override
  public String logs() {
    return application.output();
  }

  @Override
  public void close() {
    Jvms.stop(application);
    postgres.close();
    wrk.close();
  }
}
