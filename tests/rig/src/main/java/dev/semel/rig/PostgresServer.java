package dev.semel.rig;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL in a temporary folder. The user {@code postgres} needs no password, and others
 * do.
 */
public final class PostgresServer implements AutoCloseable {
  private static @Nullable PostgresServer shared;

  private final Path folder = Io.tempFolder();
  private final int port = Io.freePort();
  private final AtomicInteger databases = new AtomicInteger();
  private final String options;

  /** Starts a server with more settings, as {@code name=value}. */
  public PostgresServer(String... settings) {
    this(null, settings);
  }

  private PostgresServer(@Nullable PostgresServer primary, String[] settings) {
    options =
        Stream.concat(
                Stream.of(
                    "port=" + port,
                    "listen_addresses=127.0.0.1",
                    "unix_socket_directories=",
                    "max_connections=300",
                    "fsync=off"),
                Stream.of(settings))
            .collect(Collectors.joining(" -c ", "-c ", ""));
    if (isRoot()) {
      Child.run(List.of("chown", "postgres", folder.toString()));
    }
    if (primary == null) {
      run("initdb", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync");
    } else {
      run(
          "pg_basebackup",
          "-h",
          "127.0.0.1",
          "-p",
          Integer.toString(primary.port),
          "-U",
          "postgres",
          "-R",
          "-N",
          "-c",
          "fast");
    }
    Io.get(
        () ->
            Files.writeString(
                folder.resolve("pg_hba.conf"),
"""
host all postgres 127.0.0.1/32 trust
host replication postgres 127.0.0.1/32 trust
host all all 127.0.0.1/32 scram-sha-256
"""));
    start();
  }

  /** One server for all tests of this JVM, which stops with it. */
  public static synchronized PostgresServer shared() {
    if (shared == null) {
      shared = new PostgresServer();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** Starts a read-only copy that follows this server. */
  public PostgresServer newStandby() {
    return new PostgresServer(this, new String[0]);
  }

  /** Makes a standby writable. */
  public void promote() {
    run("pg_ctl", "-w", "promote");
  }

  public int port() {
    return port;
  }

  public long pid() {
    return Long.parseLong(
        Io.get(() -> Files.readAllLines(folder.resolve("postmaster.pid"))).get(0));
  }

  public Database newDatabase(String... setUp) {
    var database = new Database(port, "test" + databases.incrementAndGet());
    new Database(port, "postgres").execute("create database " + database.name());
    Stream.of(setUp).forEach(database::execute);
    return database;
  }

  public void start() {
    run("pg_ctl", "-w", "-l", folder.resolve("log").toString(), "-o", options, "start");
  }

  /** Stops it by the process id in its folder, with no checkpoint, as in a crash. */
  public void crash() {
    run("pg_ctl", "-w", "-m", "immediate", "stop");
  }

  @Override
  public void close() {
    if (Files.exists(folder.resolve("postmaster.pid"))) {
      crash();
    }
    Io.delete(folder);
  }

  /** The server refuses to run as root. */
  private void run(String program, String... arguments) {
    List<String> command =
        new ArrayList<>(isRoot() ? List.of("runuser", "-u", "postgres", "--") : List.of());
    command.addAll(List.of(find(program), "-D", folder.toString()));
    command.addAll(List.of(arguments));
    Child.run(command);
  }

  /** Debian keeps the server's programs off the PATH. */
  private static String find(String program) {
    return Stream.of(requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]))
        .map(version -> new File(version, "bin/" + program))
        .filter(File::canExecute)
        .map(File::toString)
        .max(Comparator.naturalOrder())
        .orElse(program);
  }

  static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }
}
