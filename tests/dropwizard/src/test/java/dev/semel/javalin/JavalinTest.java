package dev.semel.javalin;

import static dev.semel.resttests.Application.id;
import static dev.semel.resttests.RestContract.upload;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.resttests.Controls;
import dev.semel.resttests.Shop;
import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import io.javalin.Javalin;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The servlet filter changes nothing that a Javalin application answers. */
class JavalinTest {
  private static final int PORT = Io.freePort();
  private static Javalin server;

  @BeforeAll
  static void start() {
    server = JavalinShop.start(PORT, "memory");
  }

  @AfterAll
  static void stop() {
    server.stop();
  }

  @Test
  void answersAsWithoutSemelAndReplaysThat() {
    assertAlike("json", 201, request -> request);
    assertAlike("form?q=a%20b", 200, request -> request.form("account=caf%C3%A9"));
    assertAlike("future", 200, request -> request);
    assertAlike("redirect", 302, request -> request);
    assertAlike("throws", 409, request -> request);
  }

  @Test
  void timeoutOfAnAsyncHandlerKeepsTheKey() {
    Http request = post("/on/slow", id());

    assertThat(List.of(request.send().outcome(), request.send().outcome()))
        .containsExactly("429", "429 replay");
  }

  @Test
  void uploadsAreParsedUnderJavalinsOwnLimits() {
    assertAlike("upload", 200, request -> upload(request, "one", 10));
    assertAlike("upload", 200, request -> upload(request, "one", 300_000).chunked());
    assertAlike("raw", 200, request -> upload(request, "one", 10));
    assertThat(statusOfTooLarge("/on/upload"))
        .isGreaterThanOrEqualTo(400)
        .isEqualTo(statusOfTooLarge("/off/upload"));

    Http request = post("/on/upload", id());
    assertThat(upload(request, "one", 10).send().outcome()).isEqualTo("200");
    assertThat(upload(request, "two", 10).send().outcome()).isEqualTo("200 replay");
    assertThat(upload(request, "one", 11).send().outcome()).isEqualTo("422 key-reused");
  }

  private static void assertAlike(String path, int status, Function<Http, Http> change) {
    String id = id();
    Answer off = change.apply(post("/off/" + path, id())).send();
    Http request = change.apply(post("/on/" + path, id));
    List<Answer> guarded = List.of(request.send(), request.send());
    assertThat(off.status()).as(path).isEqualTo(status);
    assertThat(guarded)
        .as(path)
        .map(Answer::outcome)
        .containsExactly("" + status, status + " replay");
    assertThat(guarded).as(path).map(Answer::text).containsOnly(off.text());
    for (String name : List.of("Content-Type", "Location", "X-Tag")) {
      assertThat(guarded)
          .as(path)
          .map(answer -> answer.header(name))
          .containsOnly(off.header(name));
    }
    assertThat(new Controls().runs(id)).isEqualTo("1");
  }

  /** Jetty closes the connection just after such an answer, so no other request may reuse it. */
  private static int statusOfTooLarge(String path) {
    return HttpClient.newHttpClient()
        .sendAsync(
            upload(post(path, id()), "one", 1_100_000).builder().build(), BodyHandlers.discarding())
        .join()
        .statusCode();
  }

  private static Http post(String path, String id) {
    return Http.post(PORT, path).key(id).header(Shop.ID, id);
  }
}
