package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.Digest;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Holds the scanner to Jackson, on texts that are JSON or nearly so. */
class JsonScannerTest {
  private static final ObjectMapper JACKSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
  private static final List<String> PIECES =
      List.of(
          "{", "}", "[", "]", ",", ":", "\"", "\"a\"", "\"a\":", "\\", "\\u0061", "\\u0022", "\\\"",
          "\\\\", "\\/", "/", "\\n", "\n", " ", "\\ud83d", "\\uDE00", "😀", "é", "\\u00E9", "\\u12",
          "a", "0", "1", "-", "+", ".", "e", "E", "true", "null", "\0");
  private static final List<String> FRAMES =
      List.of("%s", "[%s]", "\"%s\"", "{\"a\":%s}", "{\"%s\":1,\"a\":2}", "1%s");

  @Test
  void agreesWithJacksonOnWhatIsJsonAndOnWhatIsEqual() throws IOException {
    var random = new Random(5);
    Map<String, String> digestByValue = new HashMap<>();
    Map<String, String> valueByDigest = new HashMap<>();
    for (int i = 0; i < 100_000; i++) {
      String text =
          FRAMES
              .get(i % FRAMES.size())
              .replace(
                  "%s",
                  random
                      .ints(random.nextInt(6), 0, PIECES.size())
                      .mapToObj(PIECES::get)
                      .collect(Collectors.joining()));
      String expected = valueOf(text);
      JsonValue value =
          JsonDigest.of(text.getBytes(UTF_8), UTF_8, FieldRules.NONE, new KeyValues());

      assertThat(value != null).as(text).isEqualTo(expected != null);
      if (value != null) {
        String digest = Digest.base64(value.digest());
        assertThat(digestByValue.computeIfAbsent(expected, unused -> digest))
            .as(text)
            .isEqualTo(digest);
        assertThat(valueByDigest.computeIfAbsent(digest, unused -> expected))
            .as(text)
            .isEqualTo(expected);
      }
    }
    assertThat(valueByDigest).hasSizeGreaterThan(5000);
  }

  /** Strings are read eight bytes at a time, so each odd byte must be found at every offset. */
  @Test
  void stringIsTakenExactlyIfItIsUtf8WithNoControlCharacter() {
    var random = new Random(7);
    int[] odd = {0x1F, 0x7F, 0x80, 0xA0, 0xA9, 0xC0, 0xC3, 0xE2, 0xED, 0xF0, 0xFF};
    int valid = 0;
    for (int i = 0; i < 50_000; i++) {
      byte[] text =
          ("\"" + "aé€".substring(0, i % 4).repeat(random.nextInt(120)) + "abcdefghi\"")
              .getBytes(UTF_8);
      text[1 + random.nextInt(text.length - 2)] = (byte) odd[random.nextInt(odd.length)];
      boolean expected =
          new String(text, UTF_8).chars().noneMatch(unit -> unit < ' ' || unit == 0xFFFD);

      assertThat(JsonDigest.of(text, UTF_8, FieldRules.NONE, new KeyValues()) != null)
          .as(() -> Arrays.toString(text))
          .isEqualTo(expected);
      valid += expected ? 1 : 0;
    }
    assertThat(valid).isBetween(1000, 49_000);
  }

  @Test
  void orderOfMembersDoesNotCountWhereTheirHashesCollide() {
    List<String> members =
        new Random(1)
            .longs(300_000)
            .mapToObj(name -> "\"" + Long.toHexString(name) + "\":0")
            .collect(Collectors.toList());
    Supplier<byte[]> digest =
        () ->
            JsonDigest.of(
                    ("{" + String.join(",", members) + "}").getBytes(UTF_8),
                    UTF_8,
                    FieldRules.NONE,
                    new KeyValues())
                .digest();
    byte[] before = digest.get();

    Collections.reverse(members);

    assertThat(digest.get()).isEqualTo(before);
  }

  @Test
  void keyFieldComesBackAsItsText() {
    var keys = new KeyValues();

    JsonDigest.of(
        "{\"\\u0069d\":\"a\\\"\\\\u0041\\ud800é\\n.\"}".getBytes(UTF_8),
        UTF_8,
        FieldRules.of(List.of("id"), List.of()),
        keys);

    assertThat(keys.get("id")).isEqualTo("a\"\\u0041\ud800é\n.");
  }

  private static String valueOf(String text) {
    try {
      JsonNode tree = JACKSON.readTree(text);
      return tree.isMissingNode() ? null : spell(tree);
    } catch (JsonProcessingException e) {
      return null;
    }
  }

  private static String spell(JsonNode node) {
    if (node.isObject()) {
      return node.properties().stream()
          .map(member -> member.getKey().length() + member.getKey() + spell(member.getValue()))
          .sorted()
          .collect(Collectors.joining(",", "{", "}"));
    }
    if (node.isArray()) {
      return node.valueStream()
          .map(JsonScannerTest::spell)
          .collect(Collectors.joining(",", "[", "]"));
    }
    return node.isNumber() ? node.decimalValue().stripTrailingZeros().toString() : node.toString();
  }
}
