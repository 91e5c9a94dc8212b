package dev.semel.rig;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real PgBouncer in front of one database. */
public final class PgBouncer implements AutoCloseable {
  private static final Path DEBIANS = Path.of("/usr/sbin/pgbouncer");

  private final Path folder = Io.tempFolder();
  private final int port = Io.freePort();
  private final Database behind;
  private final Child process;

  /**
   * The mode is {@code session}, or {@code transaction} with two server connections used in turn.
   */
  public PgBouncer(Database behind, String mode) {
    this(behind, mode, mode.equals("session") ? 50 : 2);
  }

  public PgBouncer(Database behind, String mode, int serverConnections) {
    this.behind = behind;
    Path users = write("users", "\"postgres\" \"\"");
    Path settings =
        write(
            "pgbouncer.ini",
            "[databases]",
            behind.name() + " = host=127.0.0.1 port=" + behind.port(),
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            "listen_port = " + port,
            "unix_socket_dir =",
            "auth_type = trust",
            "auth_file = " + users,
            "pool_mode = " + mode,
            "default_pool_size = " + serverConnections,
            "server_round_robin = 1");
    List<String> command =
        new ArrayList<>(List.of(Files.exists(DEBIANS) ? DEBIANS.toString() : "pgbouncer"));
    if (PostgresServer.isRoot()) {
      Child.run(List.of("chown", "-R", "postgres", folder.toString()));
      command.addAll(List.of("-u", "postgres"));
    }
    command.add(settings.toString());
    process = new Child(command).awaitPort(port);
  }

  public Database database() {
    return behind.through(port);
  }

  @Override
  public void close() {
    process.close();
    Io.delete(folder);
  }

  private Path write(String name, String... lines) {
    return Io.get(() -> Files.write(folder.resolve(name), List.of(lines)));
  }
}
