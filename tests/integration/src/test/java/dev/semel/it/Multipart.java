package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.rig.Http;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.http.HttpRequest;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** Multipart bodies, each with a boundary of its own. */
final class Multipart {
  private Multipart() {}

  static Http of(Http request, String field, String value, byte[] file) {
    return of(request, field, value, () -> new ByteArrayInputStream(file), file.length);
  }

  static Http of(Http request, String field, String value, Supplier<InputStream> file, long size) {
    String edge = UUID.randomUUID().toString();
    String part = "--" + edge + "\r\nContent-Disposition: form-data; name=\"%s\"%s\r\n\r\n";
    byte[] head =
        (part.formatted(field, "")
                + value
                + "\r\n"
                + part.formatted("file", "; filename=\"a.bin\""))
            .getBytes(UTF_8);
    byte[] tail = ("\r\n--" + edge + "--\r\n").getBytes(UTF_8);
    var body =
        HttpRequest.BodyPublishers.ofInputStream(
            () ->
                new SequenceInputStream(
                    Collections.enumeration(
                        List.of(
                            new ByteArrayInputStream(head),
                            file.get(),
                            new ByteArrayInputStream(tail)))));
    return request.body(
        "multipart/form-data; boundary=" + edge,
        HttpRequest.BodyPublishers.fromPublisher(body, head.length + size + tail.length));
  }
}
