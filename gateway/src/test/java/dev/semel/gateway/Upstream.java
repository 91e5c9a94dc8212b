package dev.semel.gateway;

import dev.semel.rig.Answer;
import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.util.ArrayList;
import java.util.List;

/** The Python service in {@code upstream.py}. */
final class Upstream implements AutoCloseable {
  final int port;
  private final Child process;

  Upstream() {
    this(Io.freePort());
  }

  Upstream(int port) {
    this.port = port;
    process =
        new Child(List.of("python3", "src/test/resources/upstream.py", Integer.toString(port)))
            .awaitPort(port);
  }

  /** How many requests have arrived with this key, or with it in {@code X-Gate}. */
  int runs(String key) {
    return order("count", key).json().get("run").asInt();
  }

  /** Lets the requests with this key go on. */
  void open(String key) {
    order("open", key);
  }

  /** Makes its health check fail, while it goes on serving. */
  void drain() {
    order("drain", "");
  }

  /** The header lines that the service says it got. */
  static List<String> headersIn(Answer description) {
    List<String> lines = new ArrayList<>();
    description.json().get("headers").forEach(line -> lines.add(line.asText()));
    return lines;
  }

  private Answer order(String way, String key) {
    return Http.get(port, "/").key(key).header("X-Way", way).send();
  }

  @Override
  public void close() {
    process.close();
  }
}
