package dev.semel.internal.content;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MultipartReaderTest {
  private final Random random = new Random(11);

  @Test
  void findsThePartsThatWereJoined() throws IOException {
    for (int i = 0; i < 300; i++) {
      var expected = new PartsDigest(type("x"), FieldRules.NONE, new KeyValues());
      var body = new StringBuilder(random.nextBoolean() ? "" : "preamble\r\n");
      for (int part = random.nextInt(4); part > 0; part--) {
        String content = content();
        String disposition = "form-data; name=\"n" + part + "\"; filename=\"a;b.txt\"";
        body.append("--edge\r\nContent-Disposition: ")
            .append(disposition)
            .append("\r\n\r\n")
            .append(content)
            .append("\r\n");
        expected.add(
            "n" + part, new TreeMap<>(Map.of("content-disposition", disposition)), stream(content));
      }
      assertThat(digest(body + "--edge--")).isEqualTo(expected.finish());
    }
  }

  @Test
  void cutBodyHasNoDigest() throws IOException {
    String whole = "--edge\r\nContent-Disposition: form-data; name=a\r\n\r\nvalue\r\n--edge--";
    for (int length = 0; length < whole.length(); length++) {
      assertThat(digest(whole.substring(0, length))).isNull();
    }
  }

  @Test
  void nameFileNameTypeAndContentEachCount() throws IOException {
    String body =
        "--edge\r\n"
            + "Content-Disposition: form-data; name=one; filename=two\r\n"
            + "Content-Type: three/x\r\n\r\n"
            + "four\r\n"
            + "--edge--";
    for (String word : List.of("one", "two", "three", "four")) {
      assertThat(digest(body.replace(word, "other"))).isNotNull().isNotEqualTo(digest(body));
    }
  }

  @Test
  void longHeaderOfEscapesIsRead() {
    assertThat(
            HeaderValue.parse("a; name=\"" + "\\\"".repeat(8000) + "\"").parameters().get("name"))
        .hasSize(8000);
  }

  /** Near misses of the delimiter, around the edge of the window. */
  private String content() {
    String filler = "x".repeat(random.nextBoolean() ? 0 : 16_250 + random.nextInt(150));
    return filler
        + Stream.generate(() -> "\r\n--edge".substring(0, random.nextInt(8)) + ".")
            .limit(random.nextInt(5))
            .collect(Collectors.joining());
  }

  private static byte[] digest(String body) throws IOException {
    return MultipartReader.digest(stream(body), type("edge"), FieldRules.NONE, new KeyValues());
  }

  private static HeaderValue type(String boundary) {
    return HeaderValue.parse("Multipart/Form-Data; Boundary=\"" + boundary + "\"");
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }
}
