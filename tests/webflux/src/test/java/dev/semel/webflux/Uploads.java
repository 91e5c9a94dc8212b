package dev.semel.webflux;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.rig.Http;
import java.io.ByteArrayOutputStream;
import java.util.Random;

/** Makes multipart bodies. */
final class Uploads {
  private Uploads() {}

  static Http upload(Http request, String boundary, byte[] file) {
    var body = new ByteArrayOutputStream();
    String part = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
    body.writeBytes((part + "\"note\"\r\n\r\nhello\r\n").getBytes(UTF_8));
    body.writeBytes(
        (part + "\"file\"; filename=\"São.pdf\"\r\nContent-Type: application/pdf\r\n\r\n")
            .getBytes(UTF_8));
    body.writeBytes(file);
    body.writeBytes(("\r\n--" + boundary + "--\r\n").getBytes(UTF_8));
    return request.body("multipart/form-data; boundary=" + boundary, body.toByteArray());
  }

  static byte[] noise(int size) {
    var bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
