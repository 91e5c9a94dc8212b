package dev.semel.rig;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real MariaDB in a temporary folder, whose user {@code root} needs no password. The system
 * property {@code mysql.server} names another server's program, such as a {@code mysqld}, and
 * {@code mysql.driver=mysql} makes URLs for MySQL's driver.
 */
public final class MySqlServer implements AutoCloseable {
  private static final String PROGRAM = System.getProperty("mysql.server", debians("mariadbd"));
  private static @Nullable MySqlServer shared;

  private final Path folder = Io.tempFolder();
  private final int port = Io.freePort();
  private final AtomicInteger databases = new AtomicInteger();
  private final List<String> options = new ArrayList<>();
  private Child process;

  /** Starts a server with more settings, as {@code name=value}. */
  public MySqlServer(String... settings) {
    options.addAll(
        List.of(
            "--no-defaults",
            "--user=" + System.getProperty("user.name"),
            "--datadir=" + folder.resolve("data"),
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-flush-method=nosync",
            isMariaDb() ? "--innodb-log-file-size=32M" : "--innodb-redo-log-capacity=32M"));
    Child.run(
        isMariaDb()
            ? command(
                "mariadb-install-db", "--skip-test-db", "--auth-root-authentication-method=normal")
            : command(PROGRAM, "--initialize-insecure"));
    options.addAll(
        List.of(
            "--port=" + port,
            "--bind-address=127.0.0.1",
            "--socket=" + folder.resolve("socket"),
            "--max-connections=500",
            "--character-set-server=utf8mb4"));
    if (!isMariaDb()) {
      options.addAll(List.of("--mysqlx=off", "--sync-binlog=0"));
    }
    Stream.of(settings).forEach(setting -> options.add("--" + setting));
    process = launch();
  }

  /** One server for all tests of this JVM, which stops with it. */
  public static synchronized MySqlServer shared() {
    if (shared == null) {
      shared = new MySqlServer();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  public static boolean isMariaDb() {
    return PROGRAM.endsWith("mariadbd");
  }

  public int port() {
    return port;
  }

  public long pid() {
    return process.pid();
  }

  public Database newDatabase(String... setUp) {
    var database = new Database(SqlServer.MYSQL, port, "test" + databases.incrementAndGet());
    new Database(SqlServer.MYSQL, port, "mysql").execute("create database " + database.name());
    Stream.of(setUp).forEach(database::execute);
    return database;
  }

  public void start() {
    process = launch();
  }

  public void crash() {
    process.close();
  }

  @Override
  public void close() {
    crash();
    Io.delete(folder);
  }

  private Child launch() {
    return new Child(command(PROGRAM)).awaitOutput("ready for connections");
  }

  private List<String> command(String program, String... more) {
    return Stream.of(List.of(program), options, List.of(more)).flatMap(List::stream).toList();
  }

  /** Debian keeps the server off an ordinary user's PATH. */
  private static String debians(String program) {
    var file = new File("/usr/sbin", program);
    return file.canExecute() ? file.toString() : program;
  }
}
