package dev.semel.it;

import static dev.semel.it.RequestsTest.PARTS;
import static dev.semel.it.RequestsTest.noise;
import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Child;
import dev.semel.rig.Http;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The files that hold large request bodies. */
class TemporaryFilesTest extends ContainerTest {
  @Test
  void cutUploadLeavesTheKeyUnspentAndNoFileOpen() throws IOException {
    Site site = site();
    site.handler = PARTS;
    String start =
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\n"
            + "x".repeat(100_000);
    for (String type : List.of("application/json", "multipart/form-data; boundary=b")) {
      for (String path : List.of("/orders", "/upload")) {
        try (var request =
            new RawRequest(
                site.port, path, "k", "Content-Length: 200000\r\nContent-Type: " + type, start)) {
          request.cut();
        }
      }
    }

    until(
        () ->
            Multipart.of(site.post().key("k").at("/upload"), "note", "a", noise(10))
                .send()
                .outcome()
                .equals("200"));
    until(() -> openSpools() == 0);
  }

  @Test
  void temporaryFileGoesOnEveryWayOut() {
    Site site = site("max-request=200KB");
    var whileRunning = new AtomicLong();
    site.handler =
        (request, response) -> {
          whileRunning.set(openSpools());
          if (request.getHeader("X-Async") != null) {
            request.startAsync().complete();
          } else {
            Handler.AS_TOLD.handle(request, response);
          }
        };
    Http large = site.post().body("text/plain", noise(100_000));

    assertThat(
            outcomes(
                large,
                large,
                large.at("/refunds"),
                large.newKey().header("X-Status", "throw"),
                large.newKey().header("X-Async", "1")))
        .containsExactly("201", "201 replay", "422 key-reused", "500", "200");
    large.body("text/plain", noise(210_000)).chunked().send();
    assertThat(whileRunning).hasPositiveValue();
    until(() -> openSpools() == 0);
  }

  /** The file is unlinked as soon as it is open, so it shows only among the descriptors. */
  private static long openSpools() {
    try (Child files = new Child(List.of("sh", "-c", "ls -l /proc/$PPID/fd || lsof -p $PPID"))) {
      files.exitCode();
      return files.output().lines().filter(line -> line.matches(".*semel-\\d+\\.body.*")).count();
    }
  }
}
