package dev.semel.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyHeaderTest {
  private final Random random = new Random(1);

  @Test
  void anyTextParsesOrIsRefused() {
    for (int i = 0; i < 50_000; i++) {
      String text =
          random
              .ints(random.nextInt(10), 0, 16)
              .mapToObj(n -> "\"\"\\;=a1 ?:%@-.é\0".substring(n, n + 1))
              .collect(Collectors.joining());
      assertThat(read(text)).matches("refused|[ -~]{1,255}");
    }
  }

  @Test
  void quotedKeyIsTheBareKey() {
    for (int i = 0; i < 5000; i++) {
      String key =
          "k"
              + random
                  .ints(random.nextInt(255), '!', '~' + 1)
                  .mapToObj(Character::toString)
                  .collect(Collectors.joining());
      String quoted = '"' + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
      assertThat(read(key, quoted, " " + quoted + ";a;b=?1; c=\"x;y\";d=-1.5;e=:AA==:;f=tok/en\t"))
          .isEqualTo(key);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\"\"",
        "\" \"",
        "\"open",
        "\"a\"b",
        "\"a\\n\"",
        "\"a\";B",
        "\"a\", \"b\"",
        "a b",
        "chave-é",
        "a\u007f"
      })
  void malformedKeyIsRefused(String text) {
    assertThat(read(text)).isEqualTo("refused");
  }

  @Test
  void lengthAndAgreementAreChecked() {
    assertThat(read("k".repeat(255))).hasSize(255);
    assertThat(
            List.of(read("k".repeat(256)), read('"' + "\\\\".repeat(60_000) + '"'), read("a", "A")))
        .containsOnly("refused");
    assertThat(read("\"a\"" + ";p=1".repeat(20_000))).isEqualTo("a");
  }

  private static String read(String... lines) {
    try {
      return KeyHeader.read(List.of(lines));
    } catch (BadRequest e) {
      return "refused";
    }
  }
}
