package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Tier;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tier.QUICK)
class RequestsTest extends ContainerTest {
  private static final Handler ECHO =
      (request, response) -> request.getInputStream().transferTo(response.getOutputStream());
  private static final Handler READER =
      (request, response) -> say(response, request.getReader().readLine());
  private static final Handler PARAMETERS =
      (request, response) -> {
        Map<String, Object> all = new TreeMap<>();
        request
            .getParameterMap()
            .forEach(
                (name, values) ->
                    all.put(
                        name,
                        List.of(
                            List.of(values),
                            List.of(request.getParameterValues(name)),
                            request.getParameter(name))));
        say(response, all + " " + new TreeSet<>(Collections.list(request.getParameterNames())));
      };
  static final Handler PARTS =
      (request, response) ->
          say(
              response,
              request.getParameter("note")
                  + " "
                  + request.getParts().size()
                  + " "
                  + UUID.nameUUIDFromBytes(
                      request.getPart("file").getInputStream().readAllBytes()));

  private static void say(HttpServletResponse response, String text) throws IOException {
    response.getOutputStream().write(String.valueOf(text).getBytes(UTF_8));
  }

  static byte[] noise(int size) {
    var bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  @Test
  void streamHasEveryByte() {
    for (int size : new int[] {0, 1, 2048, 65_536, 65_537, 300_000}) {
      UnaryOperator<Http> request = http -> http.body("application/octet-stream", noise(size));
      Handler readsFirst =
          (in, out) -> out.getOutputStream().write(in.getInputStream().readAllBytes());
      assertThat(agree(readsFirst, request).body()).isEqualTo(noise(size));
      agree(readsFirst, http -> size == 0 ? request.apply(http) : request.apply(http).chunked());
    }
  }

  @Test
  void gzipBodyAndUnparsableJsonArriveUntouched() throws IOException {
    var zipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(zipped)) {
      out.write("{}".getBytes(UTF_8));
    }
    Handler digest =
        (in, out) ->
            say(out, UUID.nameUUIDFromBytes(in.getInputStream().readAllBytes()).toString());
    agree(
        digest,
        http ->
            http.body("application/json", zipped.toByteArray()).header("Content-Encoding", "gzip"));
    for (String json : List.of("{\"a\":", "{\"a\":1,\"a\":2}", "[".repeat(50_000))) {
      agree(digest, http -> http.json(json));
    }
  }

  @Test
  void readerUsesTheDeclaredOrTheChosenCharset() {
    assertThat(
            agree(
                    READER,
                    http ->
                        http.body(
                            "text/plain; charset=UTF-16", "João".getBytes(StandardCharsets.UTF_16)))
                .text())
        .isEqualTo("João");
    agree(READER, http -> http.body("text/plain", "João".getBytes(UTF_8)));
    assertThat(
            agree(
                    inWindowsCharset(READER),
                    http -> http.body("text/plain", new byte[] {(byte) 0x80}))
                .text())
        .isEqualTo("€");
    Site site = site();
    site.handler = inWindowsCharset(PARAMETERS);
    assertThat(twice(site, site.post().form("a=%80")).text()).contains("€");
  }

  private static Handler inWindowsCharset(Handler handler) {
    return (request, response) -> {
      request.setCharacterEncoding("windows-1252");
      handler.handle(request, response);
    };
  }

  @Test
  void illegalCharsetNameBreaksNothing() {
    agree(ECHO, http -> http.header("Content-Type", "application/json; charset=\"no such\""));
  }

  @Test
  void formIsMergedWithTheQuery() {
    for (String type :
        List.of(Http.FORM, Http.FORM + "; charset=UTF-8", Http.FORM + ";charset=ISO-8859-1")) {
      assertThat(
              agree(
                      PARAMETERS,
                      http ->
                          http.at("/orders?a=0&q=1")
                              .body(type, "a=1&name=Jo%C3%A3o+S&a=2&empty=".getBytes(UTF_8)))
                  .text())
          .contains("[0, 1, 2]");
    }
  }

  @Test
  void forwardAddsItsParametersToTheForm() {
    agree(
        (request, response) -> request.getRequestDispatcher("/view?a=v").forward(request, response),
        (request, response) -> say(response, request.getParameter("a") + request.getParameter("b")),
        http -> http.form("a=1&b=2"));
  }

  @Test
  void handlerHasBothTheParametersAndTheRawForm() {
    Site site = site("methods=POST,PUT,PATCH");
    site.handler =
        (request, response) ->
            say(
                response,
                request.getParameter("b")
                    + " "
                    + new String(request.getInputStream().readAllBytes(), UTF_8));

    for (String method : List.of("POST", "PUT", "PATCH")) {
      assertThat(twice(site, site.post().method(method).form("b=%32&a=100%")).text())
          .isEqualTo("2 b=%32&a=100%");
    }
  }

  @Test
  void formThatAnOuterFilterHasReadStillCounts() {
    agree(
        PARAMETERS, http -> http.at("/orders?a=0").form("a=1&b=2").header("X-Peek", "parameters"));
    Site site = site();
    Http plain = site.post().at("/orders?a=0").form("a=1&b=2");
    Http peeked = plain.header("X-Peek", "parameters");

    assertThat(
            outcomes(
                peeked,
                plain,
                peeked.chunked(),
                peeked.form("a=1&b=3"),
                peeked.form("a=1&b=3").chunked()))
        .containsExactly("201", "201 replay", "201 replay", "422 key-reused", "422 key-reused");
  }

  @Test
  void bodiesThatAnOuterFilterHasConsumedAreNeverCalledTheSame() {
    Site site = site();
    Http drained = Http.post(site.port, "/orders").header("X-Peek", "body");

    assertThat(
            outcomes(
                drained.json("1"),
                drained.json("2"),
                drained.json("3").chunked(),
                drained.json("4").chunked()))
        .containsOnly("201");
    assertThat(outcomes(drained.key("k").json("1"), drained.key("k").json("2")))
        .containsExactly("201", "422 key-reused");
  }

  @Test
  void jsonAndFormsAsPeopleSendThemAreOneRequest() {
    Site site = site();
    site.handler = ECHO;
    Http json = site.post();
    Http form = site.post();
    String untidy = "\uFEFF{\r\n\t\"b\" : 1.50,\r\n\t\"a\" : \"João\"\r\n}\r\n";

    assertThat(
            json.body("Application/JSON; Charset=\"utf-8\"", untidy.getBytes(UTF_8)).send().text())
        .isEqualTo(untidy);
    assertThat(form.form("a=Jo%C3%A3o+S&b=1").send().text()).isEqualTo("a=Jo%C3%A3o+S&b=1");
    assertThat(
            outcomes(
                json.json("{\"a\":\"Jo\\u00e3o\",\"b\":1.5}"),
                json.body(
                    "application/json;charset=ISO-8859-1",
                    "{\"a\":\"João\",\"b\":15e-1}".getBytes(ISO_8859_1)),
                json.body(
                    "application/json;charset=UTF-16LE",
                    untidy.getBytes(StandardCharsets.UTF_16LE)),
                form.form("b=1&a=João%20S"),
                form.body(
                    "Application/X-WWW-Form-UrlEncoded; charset=iso-8859-1",
                    "b=1&a=Jo%e3o+S".getBytes(UTF_8))))
        .containsOnly("200 replay");
  }

  @Test
  void partsReachTheHandler() {
    assertThat(
            agree(PARTS, http -> Multipart.of(http.at("/upload"), "note", "hi", noise(200_000)))
                .text())
        .startsWith("hi 2 ");
  }

  @Test
  void servletWithoutMultipartConfigurationGetsTheRawBody() {
    Site site = site();
    site.handler =
        (request, response) ->
            response.getOutputStream().write(request.getInputStream().readAllBytes());

    assertThat(twice(site, Multipart.of(site.post(), "note", "hi", noise(200_000))).body())
        .hasSizeGreaterThan(200_000)
        .containsSequence(Arrays.copyOf(noise(200_000), 50));
  }

  @Test
  void boundaryNeverCountsAndContentDoes() {
    Site site = site("max-request=1KB");
    for (Http upload : List.of(site.post().at("/upload"), site.post())) {
      assertThat(
              outcomes(
                  Multipart.of(upload, "note", "a", noise(100_000)),
                  Multipart.of(upload, "note", "a", noise(100_000)).chunked(),
                  Multipart.of(upload, "note", "b", noise(100_000)),
                  Multipart.of(upload, "note", "a", noise(100_001))))
          .containsExactly("201", "201 replay", "422 key-reused", "422 key-reused");
    }
  }

  @Test
  void uploadOverTheContainersLimitIsRefusedBeforeTheHandlerAndLeavesTheKeyUnspent() {
    Site site = site();
    site.handler = PARTS;
    Http upload = site.post().at("/upload");

    // A container may close the connection before the client has read the answer.
    assertThat(
            Multipart.of(upload, "note", "a", noise((int) Site.UPLOAD_LIMIT + 1)).send().outcome())
        .isIn("413 request-too-large", "0");
    until(() -> Multipart.of(upload, "note", "a", noise(10)).send().outcome().equals("200"));
    assertThat(site.runs()).isOne();
  }

  @Test
  void bodyPastTheLimitIsRefusedBeforeItsEnd() throws IOException {
    Site site = site("max-request=1KB");
    try (var declared = new RawRequest(site.port, "/orders", "k", "Content-Length: 1000000", "x");
        var chunked =
            new RawRequest(
                site.port,
                "/orders",
                "k",
                "Transfer-Encoding: chunked",
                "fffff\r\n" + "x".repeat(2000))) {
      assertThat(List.of(declared.statusLine(), chunked.statusLine()))
          .allMatch(line -> line.startsWith("HTTP/1.1 413"));
    }
    assertThat(site.runs()).isZero();
  }

  @Test
  void expectContinueAndHttp2Work() {
    Site site = site();
    site.handler = ECHO;
    HttpRequest expecting = site.post().builder().expectContinue(true).build();
    expectReplay(Http.start(expecting).join(), Http.start(expecting).join());

    Http.get(site.port, "/orders").method("OPTIONS").http2().send();
    for (Http request : List.of(site.post().http2(), site.post().http2().chunked())) {
      assertThat(twice(site, request))
          .extracting(Answer::version, Answer::text)
          .containsExactly(HttpClient.Version.HTTP_2, "{\"amount\":1200,\"currency\":\"USD\"}");
    }
  }

  @Test
  void nonBlockingReadGetsTheWholeBody() {
    Handler handler =
        (request, response) -> {
          AsyncContext async = request.startAsync();
          ServletInputStream in = request.getInputStream();
          var all = new ByteArrayOutputStream();
          in.setReadListener(
              new ReadListener() {
                @Override
                public void onDataAvailable() throws IOException {
                  var buffer = new byte[4096];
                  for (int count; in.isReady() && (count = in.read(buffer)) >= 0; ) {
                    all.write(buffer, 0, count);
                  }
                }

                @Override
                public void onAllDataRead() throws IOException {
                  say(response, all.size() + " " + UUID.nameUUIDFromBytes(all.toByteArray()));
                  async.complete();
                }

                @Override
                public void onError(Throwable failure) {
                  async.complete();
                }
              });
        };
    for (int size : new int[] {0, 10, 200_000}) {
      assertThat(agree(handler, http -> http.body("text/plain", noise(size))).text())
          .startsWith(size + " ");
    }
  }
}
