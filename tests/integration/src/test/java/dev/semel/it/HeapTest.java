package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Bodies far larger than the heap. {@code scripts/stress} runs this at full size. */
class HeapTest extends ContainerTest {
  private static final boolean FULL = Boolean.getBoolean("full");
  private static final int REQUESTS = FULL ? 200 : 16;
  private static final int REQUEST_SIZE = (FULL ? 10 : 2) << 20;
  private static final long HUGE = (FULL ? 1024L : 50L) << 20;

  @Test
  void largeBodiesPassThroughSmallHeap() throws IOException {
    Node node =
        closing(
            new Node(
                container,
                List.of(
                    FULL ? "-Xmx256m" : "-Xmx48m",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-Dupload.limit=" + 2 * HUGE)));
    node.letHandlersGo();
    Http post = Http.post(node.port, "/orders");

    List<HttpRequest.BodyPublisher> bodies =
        List.of(
            json("{", "\"%x\":0,", "\"\":0}"),
            json("[", "{},", "0]"),
            json("\"", "x", "\""),
            json("1", "0", ""));
    List<CompletableFuture<Answer>> answers =
        IntStream.range(0, REQUESTS)
            .mapToObj(
                i ->
                    Http.start(
                        post.newKey()
                            .body("application/json", bodies.get(i % bodies.size()))
                            .builder()
                            .timeout(Duration.ofMinutes(10))
                            .build()))
            .toList();
    assertThat(answers)
        .allSatisfy(answer -> assertThat(answer.join().text()).startsWith(REQUEST_SIZE + " bytes"));

    assertThat(
            Multipart.of(post.at("/upload").newKey(), "note", "a", () -> Node.filler(HUGE), HUGE)
                .send()
                .text())
        .startsWith(HUGE + " bytes");
    assertThat(
            Multipart.of(post.newKey(), "note", "a", () -> Node.filler(HUGE), HUGE)
                .send()
                .outcome())
        .isEqualTo("200");

    Http download = post.newKey().header("X-Size", Long.toString(HUGE));
    try (InputStream body = download.open().body()) {
      assertThat(body.transferTo(OutputStream.nullOutputStream())).isEqualTo(HUGE);
    }
    assertThat(download.send().outcome()).isEqualTo("410 response-not-stored");
    assertThat(node.runs()).isEqualTo(REQUESTS + 3);
  }

  private HttpRequest.BodyPublisher json(String start, String item, String end) throws IOException {
    var text = new StringBuilder(start);
    for (int i = 0; text.length() < REQUEST_SIZE - 20; i++) {
      text.append(item.contains("%") ? item.replace("%x", Integer.toString(i, 36)) : item);
    }
    text.append(end).append(" ".repeat(REQUEST_SIZE - text.length()));
    Path file = Files.writeString(Files.createTempFile("semel-test-", ".json"), text);
    closing(() -> Files.delete(file));
    return HttpRequest.BodyPublishers.ofFile(file);
  }
}
