package dev.semel.gateway;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The shop in {@code shop.py}, on gunicorn with two workers. */
final class Django implements AutoCloseable {
  final int port;
  private final Path ledger;
  private final Child process;

  /** Several may share a ledger. Scripts of these origins may call it. */
  Django(int port, Path ledger, String... origins) {
    this.port = port;
    this.ledger = ledger;
    Io.get(() -> Files.deleteIfExists(drainFlag()));
    process =
        new Child(
                List.of(
                    "env",
                    "PYTHONDONTWRITEBYTECODE=1",
                    "SHOP_LEDGER=" + ledger,
                    "SHOP_ORIGINS=" + String.join(" ", origins),
                    "gunicorn",
                    "--chdir=src/test/resources",
                    "--workers=2",
                    "--bind=127.0.0.1:" + port,
                    "shop"))
            .awaitPort(port);
    Wait.until(() -> Http.get(port, "/health").send().status() == 200);
  }

  /** The key of each payment that has been made. */
  List<String> payments() {
    return Files.exists(ledger) ? Io.get(() -> Files.readAllLines(ledger)) : List.of();
  }

  long runs(String key) {
    return payments().stream().filter(key::equals).count();
  }

  /** Makes its health check fail, while it goes on serving. */
  void drain() {
    Io.get(() -> Files.createFile(drainFlag()));
  }

  private Path drainFlag() {
    return Path.of(ledger + "." + port);
  }

  /** Gracefully, which also ends the workers. */
  @Override
  public void close() {
    process.terminate();
    process.exitCode();
    process.close();
  }
}
