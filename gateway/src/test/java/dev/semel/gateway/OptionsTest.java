package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.internal.settings.Setting;
import dev.semel.internal.settings.SettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @Test
  void everySettingIsAFlagAndAVariable() {
    for (Setting<?> setting : Arguments.KNOWN.values()) {
      String name = setting.name();
      String variable = name.toUpperCase(Locale.ROOT).replace('-', '_');

      assertThat(Arguments.read(List.of("--" + name, " x "), Map.of()))
          .isEqualTo(Arguments.read(List.of(), Map.of("SEMEL_" + variable, "x")))
          .isEqualTo(Map.of(name, "x"));
      if (setting.perRoute()) {
        assertThat(Arguments.read(List.of("--routes.Card-Pay." + name + "=x"), Map.of()))
            .isEqualTo(Arguments.read(List.of(), Map.of("SEMEL_ROUTES_CARD_PAY_" + variable, "x")))
            .isEqualTo(Map.of("routes.cardpay." + name, "x"));
      }
    }
  }

  @Test
  void flagOverrulesVariableAndOtherVariablesAreLeftAlone() {
    Options options =
        options("SEMEL_PORT=tcp://10.0.0.1:80 SEMEL_REDIS_PASSWORD=x SEMEL_WAIT=1s --port 9");

    assertThat(options.get(GatewaySettings.PORT)).isEqualTo(9);
    assertThat(options.guard())
        .isEqualTo(Map.of("paths", "/**", "missing-key", "pass", "store", "memory", "wait", "1s"));
  }

  @Test
  void managementStaysOnLoopbackWhenThePublicPortLeavesIt() {
    assertThat(SpringProperties.of(options("--host 0.0.0.0")))
        .returns("0.0.0.0", spring -> spring.getProperty("server.address"))
        .returns("127.0.0.1", spring -> spring.getProperty("management.server.address"));
  }

  @Test
  void variablesThatKubernetesSetsForAServiceAreLeftAlone() {
    Options options =
        options(
            "SEMEL_PORT=tcp://10.0.0.1:80 SEMEL_PORT_80_TCP=tcp://10.0.0.1:80 SEMEL_SERVICE_PORT=80"
                + " SEMEL_SERVICE_HOST=10.0.0.1 SEMEL_PORT_80_TCP_PORT=80"
                + " SEMEL_MANAGEMENT_PORT=tcp://[fd00::1]:81");

    assertThat(options.get(GatewaySettings.PORT)).isEqualTo(8080);
    assertThat(options.get(GatewaySettings.MANAGEMENT_PORT)).isZero();
  }

  @Test
  void fileIsReadAsItWasTypedAndComesLast(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("gateway.yml"),
            "\uFEFFPort: 1\r\nwait: 1s\r\nnamespace: 010\r\nmissing_key: reject\r\n"
                + "routes:\r\n  card-pay:\r\n    paths: [/a, /b/**]\r\n");

    Options options = options("SEMEL_WAIT=2s --port 9 --config " + file);

    assertThat(options.get(GatewaySettings.PORT)).isEqualTo(9);
    assertThat(options.guard())
        .containsAllEntriesOf(
            Map.of(
                "wait", "2s",
                "namespace", "010",
                "missing-key", "reject",
                "routes.cardpay.paths", "/a,/b/**"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "retension: 1h | Did you mean --retention?",
        "store=redis://:secret@host | Line 1 is not a setting",
        "port: 1~store: redis://:secret@host: 1 | Line 2 is not YAML",
        "port: 1~port: 2 | given twice",
        "paths: [[/a]] | Line 1 is not a setting"
      })
  void mistakeInTheFileIsNamed(String text, String words, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("gateway.yml"), text.replace('~', '\n'));

    mistakeIsNamed("--config " + file, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "--upstrem x | Did you mean --upstream?",
        "--upstream localhost:3000 | such as http://127.0.0.1:3000",
        "--upstream 127.0.0.1:3000 | such as http://127.0.0.1:3000",
        "SEMEL_PATHS= | would guard nothing",
        "--upstream ftp://host | such as http://127.0.0.1:3000",
        "--upstream http://host/api | only a scheme, host and port",
        "--upstream http://ann:secret@host | only a scheme, host and port",
        "--upstream http://localhost:8080 | a port of the gateway itself",
        "--upstream http://one,localhost:8080 | such as http://127.0.0.1:3000",
        "SEMEL_STORE= | --store memory",
        "--config nowhere.yml | not a readable file",
        "--management-host 0.0.0.0 | needs a sign-in",
        "--management-users secret | name:password",
        "--management-users ann:$apr1$secret | must be bcrypt",
        "--management-users ann:secret,Ann:secret | the same name",
        "--tls-cert pom.xml | PEM file with a certificate",
        "--tls-key pom.xml | PEM file with a private key",
        "--health-path health | such as /health",
        "--port | --port needs a value",
        "--port 65536 | from 0 to 65535",
        "--port 1 --port 2 | given twice",
        "--management-port 8080 | must differ",
        "--timeout 5 | Bad value for 'timeout'",
        "--trusted-proxies 10.0.0.0/33 | Bad value for 'trusted-proxies'",
        "--trusted-proxies proxy | 10.0.0.0/8",
        "--missing-key rejct | Did you mean 'reject'?",
        "--paths /a /b | Put quotes around",
        "--route.pay.paths /pay | --routes.<name>.<setting>",
        "--routes.pay.retension 1h | Did you mean 'retention'?",
        "--routes.pay.store memory | outside the route",
        "--routes.pay.transactional true | 'transactional' cannot hold",
        "--unknown-outcome resume | cannot be resume",
        "--jwt-audience shop | without --jwt-issuer",
        "--jwt-issuer shop | it must be a URL",
        "--jwt-key pom.xml | not a readable PEM file",
        "--jwt-key nowhere.pem | not a readable PEM file",
        "SEMEL_RETENSION=1h | Did you mean SEMEL_RETENTION?",
        "SEMEL_ROUTES_PAY_PATH=/pay | SEMEL_ROUTES_<NAME>_<SETTING>"
      })
  void mistakeIsNamed(String line, String words) {
    assertThatThrownBy(() -> options(line))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining("secret");
  }

  @Test
  void helpFitsAScreen() {
    assertThat(Help.USAGE.lines()).hasSizeLessThan(24).allMatch(line -> line.length() <= 80);
  }

  @Test
  void manualListsEverySettingOfTheGateway() throws IOException {
    assertThat(Files.readString(Path.of("../docs/gateway.md")))
        .contains(
            GatewaySettings.all().stream()
                .map(
                    setting ->
                        "| `%s` | %s | %s"
                            .formatted(
                                setting.name(),
                                setting.fallback().isEmpty()
                                    ? "none"
                                    : "`" + setting.fallback() + "`",
                                setting.description()))
                .toList());
  }

  /** Reads a shell's line, in which variables come first. */
  private static Options options(String line) {
    Map<String, String> variables =
        new HashMap<>(Map.of("SEMEL_UPSTREAM", "http://service", "SEMEL_STORE", "memory"));
    List<String> words = List.of(line.split(" ", -1));
    words.stream()
        .filter(word -> word.startsWith("SEMEL_"))
        .map(word -> word.split("=", 2))
        .forEach(pair -> variables.put(pair[0], pair[1]));
    return new Options(
        words.stream().filter(word -> !word.startsWith("SEMEL_")).toList(), variables);
  }
}
