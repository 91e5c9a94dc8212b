package dev.semel.gateway;

import static dev.semel.gateway.Shared.newKey;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * GraphQL and tus on Node, directly and through the gateway. Run by {@code scripts/stress gateway}.
 */
class NodeCheck {
  private static final int PORT = Io.freePort();

  @TempDir static Path folder;
  @AutoClose static Child server;
  @AutoClose static Gateway gateway;

  @BeforeAll
  static void start() throws IOException {
    for (String name : List.of("package.json", "server.js", "upload.js")) {
      Files.copy(Path.of("src/test/resources/node", name), folder.resolve(name));
    }
    Child.run(List.of("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", file("")));
    server =
        new Child(List.of("node", file("server.js"), "" + PORT, file("uploads"))).awaitPort(PORT);
    gateway = new Gateway(PORT, "--store=memory");
  }

  @Test
  void queryIsNeverStale() {
    for (int port : List.of(PORT, gateway.port)) {
      String account = newKey();

      assertThat(answers(balance(port, account), deposit(port, account), balance(port, account)))
          .containsExactly(data("balance", 0), data("deposit", 5), data("balance", 5));
    }
  }

  @Test
  void mutationWithAKeyRunsOnce() {
    String account = newKey();
    Http deposit = deposit(gateway.port, account).newKey();

    assertThat(answers(deposit, deposit, balance(PORT, account)))
        .containsExactly(data("deposit", 5), data("deposit", 5), data("balance", 5));
  }

  @Test
  void twoUploadsOfOneSizeBothArrive() {
    for (int port : List.of(PORT, gateway.port)) {
      String report =
          Child.run(List.of("node", file("upload.js"), "http://127.0.0.1:" + port + "/files"));

      assertThat(report.lines().filter(line -> line.matches("\\d+ \\w+")))
          .containsExactly(port + " whole", port + " whole");
    }
  }

  private static Http balance(int port, String account) {
    return graphQl(port, "{ balance(account: '" + account + "') }");
  }

  private static Http deposit(int port, String account) {
    return graphQl(port, "mutation { deposit(account: '" + account + "', amount: 5) }");
  }

  private static Http graphQl(int port, String query) {
    return Http.post(port, "/graphql").json("{\"query\":\"" + query.replace("'", "\\\"") + "\"}");
  }

  private static String data(String field, int value) {
    return "{\"data\":{\"%s\":%d}}".formatted(field, value);
  }

  private static List<String> answers(Http... requests) {
    return Stream.of(requests).map(request -> request.send().text()).toList();
  }

  private static String file(String name) {
    return folder.resolve(name).toString();
  }
}
