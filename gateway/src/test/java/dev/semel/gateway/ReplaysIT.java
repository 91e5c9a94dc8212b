package dev.semel.gateway;

import static dev.semel.gateway.Shared.gateway;
import static dev.semel.gateway.Shared.newKey;
import static dev.semel.gateway.Shared.upstream;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is stored, and how a replay or a refusal suits the client that gets it. */
class ReplaysIT {
  private static final String ALLOWED = "Access-Control-Allow-Origin";

  @Test
  void postWithNoKeyReachesTheUpstreamEachTime() {
    String gate = newKey();
    Http query = Http.post(gateway.port, "/graphql").header("X-Gate", gate);

    assertThat(List.of(query.send().outcome(), query.send().outcome())).containsOnly("201");
    assertThat(upstream.runs(gate)).isEqualTo(2);
  }

  @Test
  void answerThatComesBeforeTheBodyIsReadReachesTheClient() {
    String key = newKey();
    Http upload = gateway.post(key).body("application/octet-stream", new byte[5 << 20]);

    for (int i = 0; i < 10; i++) {
      assertThat(upload.header("X-Way", "refuse-unread").send().outcome()).isEqualTo("401");
    }
    assertThat(upload.send().outcome()).isEqualTo("201");
    assertThat(upstream.runs(key)).isEqualTo(11);
  }

  @Test
  void replayIsGzippedOnlyForARetryThatTakesIt() throws IOException {
    String key = newKey();
    String text = "paid ".repeat(30_000);
    Http request =
        scripted(
            key, AnswersIT.answer("200 OK", gzip(text), "Content-Encoding: gzip", "ETag: \"1\""));

    for (String takes : List.of("gzip", "br, GZip ;q=0.5", "*")) {
      assertThat(request.header("Accept-Encoding", takes).send().body())
          .isEqualTo(gzip(text).getBytes(ISO_8859_1));
    }
    for (Http retry :
        List.of(
            request,
            request.header("Accept-Encoding", "identity"),
            request.header("Accept-Encoding", "br"),
            request.header("Accept-Encoding", "*, gzip;q=0"))) {
      Answer replay = retry.send();
      assertThat(replay.text()).isEqualTo(text);
      assertThat(replay.header("Content-Encoding") + replay.header("ETag")).isEqualTo("W/\"1\"");
    }
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"POST, 'gzip, br, zstd', gzip", "POST, br, identity", "PUT, br, br"})
  void upstreamIsOfferedOnlyWhatCanBeUnpacked(String method, String asked, String offered) {
    Answer answer = gateway.post(newKey()).method(method).header("Accept-Encoding", asked).send();

    assertThat(Upstream.headersIn(answer)).contains("Accept-Encoding: " + offered);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"paid\":[1,\"}\\\"\"]} | 200 | 200 replay",
        "{\"rate\":NaN} | 200 | 200 replay",
        "{\"paid\":[1,2] | 502 outcome-unknown | 500 outcome-unknown",
        "{\"paid\":\"} | 502 outcome-unknown | 500 outcome-unknown",
        "'' | 502 outcome-unknown | 500 outcome-unknown"
      })
  void jsonWithNoLengthIsStoredOnlyIfItEnds(String json, String first, String retry) {
    String key = newKey();
    Http request =
        scripted(key, "HTTP/1.0 200 OK\r\nContent-Type: Application/JSON\r\n\r\n" + json);

    assertThat(outcomes(request, request)).containsExactly(first, retry);
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void gzipWithNoLengthIsStoredOnlyIfItEnds() throws IOException {
    String script = "HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip("paid");
    Http whole = scripted(newKey(), script);
    Http cut = scripted(newKey(), script.substring(0, script.length() - 3));

    assertThat(outcomes(whole, whole, cut, cut))
        .containsExactly("200", "200 replay", "502 outcome-unknown", "500 outcome-unknown");
  }

  /** The upstream allows the origins that end in {@code .shop.example}. */
  @Test
  void eachOriginGetsWhatTheUpstreamAllowsIt() {
    String key = newKey();
    Http first = gateway.post(key).header("Origin", "https://a.shop.example");
    Http second = first.header("Origin", "https://b.shop.example");
    Http stranger = first.header("Origin", "https://other.example");

    assertThat(
            Stream.of(
                first,
                first,
                second,
                stranger,
                second.json("{}"),
                stranger.json("{}"),
                second.newKey().header("X-Way", "drop")))
        .map(Http::send)
        .map(
            answer ->
                String.join(
                        " ",
                        answer.outcome(),
                        answer.header(ALLOWED),
                        answer.header("Access-Control-Allow-Credentials"))
                    .strip())
        .containsExactly(
            "201 https://a.shop.example true",
            "201 replay https://a.shop.example true",
            "201 replay https://b.shop.example true",
            "201 replay",
            "422 key-reused https://b.shop.example true",
            "422 key-reused",
            "502 outcome-unknown https://b.shop.example true");
    assertThat(upstream.runs(key)).isEqualTo(1);
  }

  @Test
  void browserIsToldWhatHappenedOnAPlainPage() {
    Http form = gateway.post(newKey()).form("amount=1").header("Sec-Fetch-Mode", "navigate");
    form.send();

    List<Answer> pages =
        List.of(
            form.form("amount=2").send(),
            form.newKey().header("X-Way", "drop").send(),
            form.header("Idempotency-Key").header("X-Way", "drop").send());

    assertThat(pages).map(Answer::status).containsExactly(422, 502, 502);
    assertThat(pages).allMatch(page -> page.header("Content-Type").startsWith("text/html"));
    assertThat(pages.get(0).text()).contains("<h1>422 ", "key").doesNotContain("Whitelabel");
    assertThat(pages.get(1).text()).contains("may have taken effect", "reference");
    assertThat(pages.get(2).text()).contains("may have taken effect");
  }

  private static Http scripted(String key, String script) {
    return gateway
        .post(key)
        .header("X-Way", "script")
        .body("application/octet-stream", script.getBytes(ISO_8859_1));
  }

  private static List<String> outcomes(Http... requests) {
    return Stream.of(requests).map(request -> request.send().outcome()).toList();
  }

  private static String gzip(String text) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return packed.toString(ISO_8859_1);
  }
}
