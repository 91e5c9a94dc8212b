package dev.semel.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.rig.Io;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;

/** A request written straight to a socket, for what no client library will send. */
final class RawRequest implements AutoCloseable {
  private final Socket socket;

  RawRequest(int port, String path, String key, String headers, String body) throws IOException {
    socket = new Socket(Io.loopback(), port);
    socket.setSoTimeout(30_000);
    socket
        .getOutputStream()
        .write(
            "POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nIdempotency-Key: %s\r\n%s\r\n\r\n%s"
                .formatted(path, key, headers, body)
                .getBytes(UTF_8));
  }

  /** The same request as {@code site.post().key(key).json("{}")}. */
  static RawRequest whole(Site site, String key) throws IOException {
    return new RawRequest(
        site.port, "/orders", key, "Content-Type: application/json\r\nContent-Length: 2", "{}");
  }

  String statusLine() throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
  }

  /** The response up to the blank line that follows its last chunk. */
  String chunkedResponse() throws IOException {
    var text = new StringBuilder();
    while (!text.toString().matches("(?s).*\r\n0\r\n(.*\r\n)?\r\n")) {
      text.append((char) new DataInputStream(socket.getInputStream()).readUnsignedByte());
    }
    return text.toString();
  }

  /** Ends the upload early, and waits until the server has dealt with that. */
  void cut() throws IOException {
    socket.shutdownOutput();
    statusLine();
  }

  /** Resets the connection, so that the server's next write fails. */
  @Override
  public void close() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }
}
