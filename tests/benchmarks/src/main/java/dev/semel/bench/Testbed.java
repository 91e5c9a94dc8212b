package dev.semel.bench;

import static dev.semel.bench.Cell.Kind.FIRST;
import static dev.semel.bench.Cell.Kind.GET;
import static dev.semel.bench.Cell.Kind.REPLAY;
import static dev.semel.bench.Input.FORM;
import static dev.semel.bench.Input.HASHED;
import static dev.semel.bench.Input.LARGE;
import static dev.semel.bench.Input.LARGE_FORM;
import static dev.semel.bench.Input.LARGE_HASHED;
import static dev.semel.bench.Input.LARGE_RECEIPT;
import static dev.semel.bench.Input.LARGE_TOKEN;
import static dev.semel.bench.Input.LARGE_UPLOAD;
import static dev.semel.bench.Input.RECEIPT;
import static dev.semel.bench.Input.SMALL;
import static dev.semel.bench.Input.TOKEN;
import static dev.semel.bench.Input.UPLOAD;
import static dev.semel.rig.Wait.until;

import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The application and its stores, and {@code wrk} to load them. */
final class Testbed implements Bed {
  private final RedisServer redis = RedisServer.start();
  private final Relay delayed = new Relay(redis.port());
  private final RedisServer primary = RedisServer.start("repl-ping-replica-period 1");
  private final RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + primary.port());
  private final PostgresServer postgres = PostgresBed.start();
  private final Database database = postgres.newDatabase(PostgresBed.PURCHASES);
  private final Relay postgresDelayed = new Relay(database.port());
  private final MySqlServer mysql = MySqlBed.start();
  private final Database mysqlDatabase =
      mysql.newDatabase(
          "create table purchase (id bigint auto_increment primary key, customer text)");
  private final Relay mysqlDelayed = new Relay(mysqlDatabase.port());
  private final List<Relay> links = List.of(delayed, postgresDelayed, mysqlDelayed);
  private final Wrk wrk = new Wrk();
  private final int port = Io.freePort();
  private final Child application;

  Testbed(List<String> jvmOptions) throws IOException {
    this(System.getProperty("java.class.path"), jvmOptions);
  }

  /** With the application of another build. */
  Testbed(String classPath, List<String> jvmOptions) throws IOException {
    links.forEach(link -> link.delay(Duration.ofMillis(1)));
    RedisGroup.awaitReplicas(primary, 1);
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms2g",
                "-Xmx2g"));
    command.addAll(jvmOptions);
    command.addAll(
        List.of(
            "-cp",
            classPath,
            Application.class.getName(),
            "--server.address=127.0.0.1",
            "--server.port=" + port,
            "--server.tomcat.max-keep-alive-requests=-1",
            "--server.tomcat.accept-count=1024",
            "--server.tomcat.max-parameter-count=10000",
            "--redis=" + redis.port(),
            "--redis-delayed=" + delayed.port(),
            "--primary=" + primary.url(),
            "--mysql=" + mysqlDatabase.url(),
            "--mysql-delayed=" + mysqlDatabase.through(mysqlDelayed.port()).url(),
            "--database-delayed=" + database.through(postgresDelayed.port()).url(),
            "--database=" + database.url()));
    application = new Child(command).awaitPort(port);
  }

  /** In the order of a round, so that the cells that are compared are near each other. */
  static List<Cell> cells() {
    return Stream.of(
            Cell.of(
                FIRST, 1, "by-hand", "floor", "redis", "postgres", "mysql", "memory", "unguarded"),
            Cell.of(
                FIRST, 32, "by-hand", "floor", "redis", "postgres", "mysql", "memory", "unguarded"),
            Cell.of(REPLAY, 32, "floor", "redis", "by-hand", "postgres", "mysql", "memory"),
            Cell.of(FIRST, 256, "by-hand", "floor", "redis", "postgres", "mysql"),
            Cell.of(FIRST, List.of(SMALL, LARGE), "floor", "redis", "by-hand"),
            Cell.of(REPLAY, List.of(SMALL, LARGE), "floor", "redis", "by-hand"),
            Cell.of(FIRST, List.of(RECEIPT), "by-hand", "floor", "redis", "postgres", "mysql"),
            Cell.of(FIRST, List.of(TOKEN), "floor", "redis", "postgres", "mysql"),
            Cell.of(FIRST, 32, "postgres-delayed", "redis-delayed", "mysql-delayed"),
            Cell.of(FIRST, 32, "replicated", "confirmed"),
            Cell.of(FIRST, 32, "insert", "transactional", "mysql-insert", "mysql-transactional"),
            Cell.of(GET, 32, "unguarded", "redis"))
        .flatMap(List::stream)
        .toList();
  }

  /** Other features, each with a small and a large input. */
  static List<Cell> wideCells() {
    return Stream.of(
            Cell.of(FIRST, List.of(LARGE_RECEIPT, LARGE_TOKEN), "floor", "redis"),
            Cell.of(FIRST, List.of(FORM, LARGE_FORM, UPLOAD, LARGE_UPLOAD), "unguarded", "redis"),
            Cell.of(FIRST, List.of(HASHED, LARGE_HASHED), "unguarded", "redis"),
            Cell.of(FIRST, List.of(SMALL, LARGE), "unguarded", "floor", "redis", "encrypted"),
            Cell.of(FIRST, List.of(SMALL, LARGE), "jersey-floor", "jersey"),
            Cell.of(REPLAY, List.of(SMALL, LARGE), "redis", "encrypted", "jersey-floor", "jersey"))
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Sample measure(Cell cell, int seconds) {
    empty(cell);
    long redisBytes = redis.info("used_memory:");
    return wrk.measure(
        cell,
        seconds,
        port,
        port,
        List.of(application.pid()),
        this::stores,
        runs -> recordBytes(cell, redisBytes, runs));
  }

  @Override
  public String logs() {
    return application.output();
  }

  long number(String path) {
    return Long.parseLong(Http.get(port, path).send().text());
  }

  @Override
  public void close() {
    Jvms.stop(application);
    links.forEach(Relay::close);
    Stream.of(redis, replica, primary).forEach(RedisServer::close);
    postgres.close();
    mysql.close();
    wrk.close();
  }

  private void empty(Cell cell) {
    redis.cli("flushall");
    if (cell.way().matches("replicated|confirmed")) {
      primary.cli("flushall");
      until(() -> replica.cli("dbsize").equals("0"));
    }
    Http.post(port, "/clear").send();
    if (cell.way().startsWith("mysql")) {
      mysqlDatabase.execute("truncate purchase; truncate semel_record");
    }
    if (cell.way().matches("postgres.*|transactional|insert")) {
      database.execute("truncate purchase, semel_record");
    }
  }

  private double recordBytes(Cell cell, long redisBefore, long runs) {
    if (cell.way().matches("floor|redis|by-hand")) {
      return (redis.info("used_memory:") - redisBefore) / (double) runs;
    }
    if (cell.way().matches("mysql(-transactional)?")) {
      return MySqlBed.recordBytes(mysqlDatabase) / (double) runs;
    }
    return cell.way().matches("postgres|transactional")
        ? database.number("select pg_total_relation_size('semel_record')") / (double) runs
        : 0;
  }

  private Stream<Long> stores() {
    return Stream.concat(
        Stream.of(
            redis.process().pid(), primary.process().pid(), replica.process().pid(), mysql.pid()),
        PostgresBed.processes(postgres));
  }
}
