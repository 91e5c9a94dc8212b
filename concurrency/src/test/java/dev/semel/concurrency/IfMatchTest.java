package dev.semel.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IfMatchTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"\"7\"", " \"7\"\t", "*", " * ", "\"6\", \"7\"", ",, \"a,b\",,W/\"1\" ,\"7\","})
  void matches(String header) {
    assertThat(refusal(() -> IfMatch.parse(header).requireMatch(7))).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " ",
        ",",
        "7",
        "\"7",
        "'7'",
        "\"7\" \"8\"",
        "\"7\"\"8\"",
        "*, \"7\"",
        "W/ \"7\"",
        "\"a b\"",
        "\"7\"\n"
      })
  void malformedGets400(String header) {
    assertThat(refusal(() -> IfMatch.parse(header)).problem().code())
        .isEqualTo("precondition-invalid");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"6\"", "\"07\"", "\"\"", "\"*\"", "W/\"6\"", "\"6-gzip\""})
  void staleGets412WithTheCurrentTag(String header) {
    RefusalException refusal =
        refusal(() -> IfMatch.parse(header).acceptingRewrittenTags().requireMatch(7));

    assertThat(refusal.problem().status()).isEqualTo(412);
    assertThat(refusal.problem().detail()).contains("has changed");
    assertThat(refusal.headers()).containsEntry("ETag", "\"7\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"W/\"7\"", "\"7-gzip\"", "W/\"7-br\"", "\"7--gzip\""})
  void rewrittenTagIsNamedOrAccepted(String header) {
    assertThat(refusal(() -> IfMatch.parse(header).requireMatch(7)).problem().detail())
        .contains("compressing proxies");
    assertThat(refusal(() -> IfMatch.parse(header).acceptingRewrittenTags().requireMatch(7)))
        .isNull();
  }

  @Test
  void anyTextParsesOrIsRefusedAndAnyTagFindsItself() {
    var random = new Random(1);
    String alphabet = "\"\",, W/*7-\\\té\u0000\u20ac";
    for (int i = 0; i < 20_000; i++) {
      String text =
          random
              .ints(random.nextInt(10), 0, alphabet.length())
              .mapToObj(at -> alphabet.substring(at, at + 1))
              .collect(Collectors.joining());
      RefusalException refusal = refusal(() -> IfMatch.parse(text));
      assertThat(refusal == null || refusal.problem().status() == 400).isTrue();

      String version = text.replaceAll("[^!#-~]", "");
      IfMatch.parse("\"other\", " + IfMatch.etag(version)).requireMatch(version);
    }
  }

  @Test
  void longListIsRead() {
    assertThat(refusal(() -> IfMatch.parse("\"1\", ".repeat(100_000) + "\"7\"").requireMatch(7)))
        .isNull();
  }

  static RefusalException refusal(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
    return org.assertj.core.api.Assertions.catchThrowableOfType(RefusalException.class, call);
  }
}
