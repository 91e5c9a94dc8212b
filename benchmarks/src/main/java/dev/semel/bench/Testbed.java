package dev.semel.bench;

import static dev.semel.rig.Wait.until;
import static java.util.Objects.requireNonNull;

import dev.semel.rig.Child;
import dev.semel.rig.Database;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.MySqlServer;
import dev.semel.rig.PostgresServer;
import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.rig.Relay;
import dev.semel.rig.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The application and its stores, and {@code wrk} to load them. */
final class Testbed implements AutoCloseable {
  private static final int REPLAYED_KEYS = 512;

  private final RedisServer redis = RedisServer.start();
  private final Relay delayed = new Relay(redis.port());
  private final RedisServer primary = RedisServer.start("repl-ping-replica-period 1");
  private final RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + primary.port());
  private final PostgresServer postgres = new PostgresServer("fsync=on", "max_wal_size=4GB");
  private final Database database =
      postgres.newDatabase("create table purchase (id bigserial primary key, customer text)");
  private final MySqlServer mysql = MySqlBed.start();
  private final Database mysqlDatabase =
      mysql.newDatabase(
          "create table purchase (id bigint auto_increment primary key, customer text)");
  private final Path folder = Io.tempFolder();
  private final int port = Io.freePort();
  private final Child application;

  Testbed(List<String> jvmOptions) throws IOException {
    this(System.getProperty("java.class.path"), jvmOptions);
  }

  /** With the application of another build. */
  Testbed(String classPath, List<String> jvmOptions) throws IOException {
    delayed.delay(Duration.ofMillis(1));
    RedisGroup.awaitReplicas(primary, 1);
    Files.write(folder.resolve("order.json"), Order.json());
    try (InputStream script = requireNonNull(Testbed.class.getResourceAsStream("/load.lua"))) {
      Files.copy(script, folder.resolve("load.lua"));
    }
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
            "--redis=" + redis.port(),
            "--redis-delayed=" + delayed.port(),
            "--primary=" + primary.url(),
            "--mysql=" + mysqlDatabase.url(),
            "--database=" + database.url()));
    application = new Child(command).awaitPort(port);
  }

  /** Throws on any refusal, and unless the handler ran exactly when it should. */
  Sample measure(Cell cell, int seconds) {
    empty(cell);
    String prefix = UUID.randomUUID().toString().substring(0, 29);
    boolean replays = cell.kind() == Cell.Kind.REPLAY;
    if (replays) {
      Wait.forAll(
          REPLAYED_KEYS,
          8,
          i ->
              Http.post(port, cell.path())
                  .key(prefix + "-" + i)
                  .body("application/json", Order.json())
                  .send());
    }
    long runs = number("/runs");
    long redisBytes = redis.info("used_memory:");
    long cpu = cpuMicros();
    String output =
        Child.run(
            List.of(
                "wrk",
                "-t1",
                "-c" + cell.connections(),
                "-d" + seconds,
                "--timeout",
                "10s",
                "-s",
                folder.resolve("load.lua").toString(),
                "http://127.0.0.1:" + port + cell.path(),
                "--",
                cell.kind() == Cell.Kind.GET ? "GET" : "POST",
                folder.resolve("order.json").toString(),
                prefix,
                Integer.toString(replays ? REPLAYED_KEYS : 0)));
    cpu = cpuMicros() - cpu;
    double[] result =
        Stream.of(output.substring(output.indexOf("result ") + 7).strip().split(" ", -1))
            .mapToDouble(Double::parseDouble)
            .toArray();
    runs = settledRuns() - runs;
    if (result[4] > 0 || (replays ? runs != 0 : runs < result[0])) {
      throw new IllegalStateException(
          cell + " had refusals or wrong runs (" + runs + "):\n" + output + application.output());
    }
    return new Sample(
        result[0] / result[1] * 1e6,
        cpu / result[0],
        result[2] / 1000,
        result[3] / 1000,
        cell.kind() == Cell.Kind.FIRST ? recordBytes(cell, redisBytes, runs) : 0);
  }

  long number(String path) {
    return Long.parseLong(Http.get(port, path).send().text());
  }

  @Override
  public void close() {
    application.terminate();
    application.exitCode();
    application.close();
    delayed.close();
    Stream.of(redis, replica, primary).forEach(RedisServer::close);
    postgres.close();
    mysql.close();
    Io.delete(folder);
  }

  /** Requests that wrk left unanswered are still running. */
  private long settledRuns() {
    var last = new AtomicLong(-1);
    return until(() -> number("/runs"), now -> last.getAndSet(now) == now);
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
    if (cell.way().matches("postgres|transactional|insert|autocommit")) {
      database.execute("truncate purchase, semel_record");
    }
  }

  private double recordBytes(Cell cell, long redisBefore, long runs) {
    if (cell.way().matches("floor|redis|by-hand")) {
      return (redis.info("used_memory:") - redisBefore) / (double) runs;
    }
    if (cell.way().matches("mysql|mysql-transactional")) {
      return MySqlBed.recordBytes(mysqlDatabase) / (double) runs;
    }
    return cell.way().matches("postgres|transactional")
        ? database.number("select pg_total_relation_size('semel_record')") / (double) runs
        : 0;
  }

  private long cpuMicros() {
    ProcessHandle server = ProcessHandle.of(postgres.pid()).orElseThrow();
    return Stream.concat(
            Stream.of(
                application.pid(),
                redis.process().pid(),
                primary.process().pid(),
                replica.process().pid(),
                mysql.pid(),
                server.pid()),
            server.children().map(ProcessHandle::pid))
        .mapToLong(Testbed::cpuMicros)
        .sum();
  }

  /** With the time of children that have ended, which PostgreSQL's sessions do. A tick is 10 ms. */
  private static long cpuMicros(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc", Long.toString(pid), "stat"));
      return Stream.of(stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1))
              .skip(11)
              .limit(4)
              .mapToLong(Long::parseLong)
              .sum()
          * 10_000;
    } catch (IOException ended) {
      return 0;
    }
  }
}
