package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormTest {
  @Test
  void parsesWhatTheJdkEncodes() {
    var random = new Random(7);
    for (int i = 0; i < 2000; i++) {
      List<String> texts =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(6), 0, 0x250)
                          .mapToObj(Character::toString)
                          .collect(Collectors.joining()))
              .limit(4)
              .toList();
      String form =
          "%s=%s&%s=%s"
              .formatted(texts.stream().map(text -> URLEncoder.encode(text, UTF_8)).toArray());

      assertThat(
              Form.parse(form.getBytes(UTF_8)).fields().stream()
                  .flatMap(field -> Stream.of(field.name(), field.value()))
                  .map(bytes -> new String(bytes, UTF_8)))
          .isEqualTo(texts);
    }
  }

  @Test
  void anyBytesParseAsTheJdkDecodesThem() {
    var random = new Random(8);
    for (int i = 0; i < 5000; i++) {
      var text = new byte[random.nextInt(12)];
      IntStream.range(0, text.length)
          .forEach(at -> text[at] = (byte) "%&=+4aZé".charAt(random.nextInt(8)));
      String sent = new String(text, ISO_8859_1);
      List<String> pairs = Stream.of(sent.split("&", -1)).filter(pair -> !pair.isEmpty()).toList();
      // The JDK also takes a sign for a digit, as in %+4, so it does not judge the escapes.
      List<String> sound =
          pairs.stream().filter(pair -> pair.matches("([^%]|%\\p{XDigit}{2})*")).toList();

      Form form = Form.parse(text);

      assertThat(form.malformed()).as(sent).isEqualTo(sound.size() < pairs.size());
      assertThat(
              form.fields().stream()
                  .flatMap(field -> Stream.of(field.name(), field.value()))
                  .map(bytes -> new String(bytes, ISO_8859_1)))
          .as(sent)
          .isEqualTo(
              sound.stream()
                  .flatMap(
                      pair -> Stream.of((pair.contains("=") ? pair : pair + "=").split("=", 2)))
                  .map(part -> URLDecoder.decode(part, ISO_8859_1))
                  .toList());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "a=1&b=2,b=2&a=1,true",
    "a=x+y,%61=x%20y&,true",
    "a=1&a=2,a=2&a=1,false",
    "a=1&b=2,a=1%26b%3D2,false",
    "a=%FF,a=%FE,false",
    "a=1&_csrf=x,a=1,true"
  })
  void comparesDecodedFields(String one, String other, boolean same) {
    assertThat(Arrays.equals(digest(one, UTF_8), digest(other, UTF_8))).isEqualTo(same);
  }

  @Test
  void charsetIsUndone() {
    assertThat(digest("a=Jo%E3o", ISO_8859_1)).isEqualTo(digest("a=Jo%C3%A3o", UTF_8));
  }

  @Test
  void brokenOrHugeFormHasNoDigest() {
    assertThat(digest("a=100%", UTF_8)).isNull();
    assertThat(Form.parse("a&".repeat(Form.MAX_FIELDS + 1).getBytes(UTF_8))).isNull();
  }

  private static byte[] digest(String form, Charset charset) {
    return Form.parse(form.getBytes(UTF_8))
        .digest(charset, FieldRules.of(List.of(), List.of("_csrf")), new KeyValues());
  }
}
