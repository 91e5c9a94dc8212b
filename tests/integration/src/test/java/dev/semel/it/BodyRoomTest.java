package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Http;
import dev.semel.rig.Io;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies on a node that is short of disk or heap. */
class BodyRoomTest extends SiteTest {
  @Test
  void missingTemporaryDirectoryGets503AndLeavesTheKeyUnspent() throws IOException {
    Path folder = Io.tempFolder();
    Node node = closing(new Node(Container.UNDERTOW, List.of("-Djava.io.tmpdir=" + folder)));
    node.letHandlersGo();
    Http large = Http.post(node.port, "/orders").newKey().body("text/plain", new byte[70_000]);
    Io.delete(folder);

    Answer refused = large.send();

    assertThat(refused.outcome() + " " + refused.header("Retry-After"))
        .isEqualTo("503 store-unavailable 1");
    assertThat(node.process.output()).contains("java.io.tmpdir", "NoSuchFileException");
    Files.createDirectory(folder);
    closing(() -> Io.delete(folder));
    assertThat(outcomes(large, large)).containsExactly("200", "200 replay");
    assertThat(node.runs()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mixed", "form-data"})
  void partsWithLongNamesDoNotFillTheHeap(String type) {
    Node node = closing(new Node(Container.JETTY, List.of("-Xmx48m")));
    node.letHandlersGo();
    byte[] part =
        ("--e\r\nContent-Disposition: form-data; name=\"" + "n".repeat(16_000) + "\"\r\n\r\nx\r\n")
            .getBytes(UTF_8);
    List<byte[]> body = new ArrayList<>(Collections.nCopies(4000, part));
    body.add("--e--\r\n".getBytes(UTF_8));

    Answer answer =
        Http.post(node.port, "/orders")
            .newKey()
            .body(
                "multipart/" + type + "; boundary=e", HttpRequest.BodyPublishers.ofByteArrays(body))
            .send();

    assertThat(answer.text()).startsWith((4000L * part.length + 7) + " bytes");
    assertThat(node.process.output()).doesNotContain("OutOfMemoryError");
  }
}
