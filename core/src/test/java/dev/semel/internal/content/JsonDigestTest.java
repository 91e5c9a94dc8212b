package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.Digest;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDigestTest {
  private final Random random = new Random(20_26);

  @Test
  void equalValuesHaveOneDigestHoweverTheyAreSpelt() {
    for (int i = 0; i < 2000; i++) {
      Object value = value(4);
      String one = spell(value);
      String other = spell(value);
      assertThat(digest(one)).as("%s and %s", one, other).isNotNull().isEqualTo(digest(other));
    }
  }

  @Test
  void anyChangeOfValueChangesTheDigest() {
    for (int i = 0; i < 3000; i++) {
      Object value = value(4);
      Object changed = change(value);
      assertThat(digest(spell(value)).equals(digest(spell(changed))))
          .as("%s and %s", value, changed)
          .isEqualTo(value.equals(changed));
    }
  }

  @Test
  void smallValuesNeverCollide() {
    Map<String, Object> seen = new HashMap<>();
    for (int i = 0; i < 30_000; i++) {
      Object value = value(2);
      assertThat(seen.computeIfAbsent(digest(spell(value)), unused -> value)).isEqualTo(value);
    }
  }

  @Test
  void damagedTextNeverThrows() {
    for (int i = 0; i < 3000; i++) {
      byte[] text = spell(value(3)).getBytes(UTF_8);
      text[random.nextInt(text.length)] = (byte) random.nextInt();
      assertThat(digest(text, FieldRules.NONE, new KeyValues()))
          .isEqualTo(digest(text, FieldRules.NONE, new KeyValues()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9007199254740993|9007199254740992",
        "0.1|0.10000000000000001",
        "1e400|1e401",
        "1|\"1\"",
        "[1,2]|[2,1]",
        "\"\\ud800\"|\"?\"",
        "{\"a\":null}|{}"
      })
  void nearValuesDiffer(String one, String other) {
    assertThat(digest(one)).isNotNull().isNotEqualTo(digest(other));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " ",
        "{",
        "{} {}",
        "{\"a\":1,\"a\":1}",
        "{\"a\":1,\"\\u0061\":2}",
        "[1,]",
        "NaN",
        "01",
        "{'a':1}"
      })
  void invalidOrAmbiguousTextHasNoDigest(String text) {
    assertThat(digest(text)).isNull();
  }

  @Test
  void depthIsLimitedAndLengthIsNot() {
    assertThat(digest("[".repeat(1000) + "]".repeat(1000))).isNotNull();
    assertThat(digest("[".repeat(100_000) + "]".repeat(100_000))).isNull();
    assertThat(digest("1" + "0".repeat(500_000))).isEqualTo(digest("1e500000"));
  }

  @Test
  void pointersPickKeysAndIgnoreFields() {
    var rules = FieldRules.of(List.of("/data/0/id", "a/b"), List.of("/meta/sent~1at", "_csrf"));
    var keys = new KeyValues();
    String one =
        digest(
            "{\"data\":[{\"id\":1.20e3}],\"a/b\":\" x \",\"meta\":{\"sent/at\":1},\"_csrf\":1}"
                .getBytes(UTF_8),
            rules,
            keys);

    assertThat(List.of(keys.get("/data/0/id"), keys.get("a/b"))).containsExactly("1200", "x");
    assertThat(
            digest(
                "{\"data\":[{\"id\":1200}],\"a/b\":\" x \",\"meta\":{}}".getBytes(UTF_8),
                rules,
                keys))
        .isEqualTo(one);
  }

  private Object value(int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 7)) {
      case 0 -> List.of(true, false, Optional.empty()).get(random.nextInt(3));
      case 1 ->
          new BigDecimal(
                  new BigInteger(random.nextBoolean() ? 4 : 90, random).subtract(BigInteger.TWO),
                  random.nextInt(60) - 30)
              .stripTrailingZeros();
      case 2, 3 -> text();
      case 4 -> Stream.generate(() -> value(depth - 1)).limit(random.nextInt(4)).toList();
      default ->
          Stream.generate(this::text)
              .limit(random.nextInt(6))
              .distinct()
              .collect(Collectors.toMap(name -> name, name -> value(depth - 1)));
    };
  }

  private String text() {
    List<String> letters = List.of("a", "|", "z", "s", "\0", "\"", "é", "😀", "\\", "x".repeat(70));
    return Stream.generate(() -> letters.get(random.nextInt(letters.size())))
        .limit(random.nextInt(3))
        .collect(Collectors.joining());
  }

  private Object change(Object value) {
    if (value instanceof List<?> list && !list.isEmpty()) {
      List<Object> copy = new ArrayList<>(list);
      int at = random.nextInt(copy.size());
      copy.add(random.nextBoolean() ? at : 0, change(copy.remove(at)));
      return copy;
    }
    if (value instanceof Map<?, ?> map && !map.isEmpty()) {
      Map<Object, Object> copy = new HashMap<>(map);
      Object name = List.copyOf(map.keySet()).get(random.nextInt(map.size()));
      Object member = copy.remove(name);
      copy.putAll(random.nextBoolean() ? Map.of(name, change(member)) : Map.of(text(), member));
      return copy;
    }
    return value instanceof BigDecimal number
        ? number.add(number.ulp()).stripTrailingZeros()
        : value(1);
  }

  private String spell(Object value) {
    String space = List.of("", " ", "\r\n\t").get(random.nextInt(3));
    if (value instanceof List<?> list) {
      return list.stream().map(this::spell).collect(Collectors.joining("," + space, "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      List<String> members = new ArrayList<>();
      map.forEach((name, member) -> members.add(spell(name) + space + ":" + spell(member)));
      Collections.shuffle(members, random);
      return "{" + String.join(",", members) + space + "}";
    }
    if (value instanceof BigDecimal number) {
      int shift = random.nextInt(5) - 2;
      BigDecimal padded = number.setScale(Math.max(number.scale(), 0) + random.nextInt(3));
      return shift == 0
          ? padded.toPlainString()
          : padded.movePointLeft(shift).toPlainString() + "E" + shift;
    }
    if (value instanceof String text) {
      boolean escapeAll = random.nextBoolean();
      return text.chars()
          .mapToObj(
              c ->
                  escapeAll || c < ' ' || c == '"' || c == '\\'
                      ? "\\u%04x".formatted(c)
                      : String.valueOf((char) c))
          .collect(Collectors.joining("", "\"", "\""));
    }
    return value instanceof Boolean ? value.toString() : "null";
  }

  private static String digest(String json) {
    return digest(json.getBytes(UTF_8), FieldRules.NONE, new KeyValues());
  }

  private static String digest(byte[] json, FieldRules rules, KeyValues keys) {
    JsonValue value = JsonDigest.of(json, UTF_8, rules, keys);
    byte[] digest = value == null ? null : value.digest();
    return digest == null ? null : Digest.base64(digest);
  }
}
