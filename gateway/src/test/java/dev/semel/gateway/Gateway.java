package dev.semel.gateway;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The built jar, running in a 256MB heap. */
final class Gateway implements AutoCloseable {
  final Child process;
  final int port;
  final int managementPort;

  /** Takes variables as {@code NAME=value}, and flags as {@code --name=value}. */
  Gateway(int upstreamPort, String... settings) {
    this(
        run(
            Stream.concat(
                    Stream.of("--port=0", "--upstream=http://127.0.0.1:" + upstreamPort),
                    Stream.of(settings))
                .toArray(String[]::new)));
  }

  private Gateway(Child starting) {
    process = starting.awaitOutput("Operators");
    port = portAfter("gateway is at");
    managementPort = portAfter("Health");
  }

  /** One that has only these settings. */
  static Gateway with(String... settings) {
    return new Gateway(run(settings));
  }

  static Child run(String... settings) {
    List<String> command = new ArrayList<>(List.of("env"));
    Stream.of(settings).filter(setting -> !setting.startsWith("-")).forEach(command::add);
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            "target/semel-gateway.jar"));
    Stream.of(settings).filter(setting -> setting.startsWith("-")).forEach(command::add);
    return new Child(command);
  }

  Http post(String key) {
    return Http.post(port, "/orders").key(key);
  }

  private int portAfter(String words) {
    return Pattern.compile(words + " +https?://[^:]+:(\\d+)")
        .matcher(process.output())
        .results()
        .map(match -> Integer.parseInt(match.group(1)))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    process.close();
  }
}
