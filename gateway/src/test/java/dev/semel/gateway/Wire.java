package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.rig.Answer;
import dev.semel.rig.Io;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A connection for requests that an HTTP client would tidy up. One character is one byte. */
final class Wire implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  Wire(int port) throws IOException {
    this(new Socket(Io.loopback(), port));
  }

  /** With a small buffer, an answer that is not read soon holds the sender up. */
  Wire(int port, int receiveBuffer) throws IOException {
    this(connect(port, receiveBuffer));
  }

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(90_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  private static Socket connect(int port, int receiveBuffer) throws IOException {
    var socket = new Socket();
    socket.setReceiveBufferSize(receiveBuffer);
    socket.connect(new InetSocketAddress(Io.loopback(), port));
    return socket;
  }

  static Answer exchange(int port, String request) {
    return Io.get(
        () -> {
          try (var wire = new Wire(port)) {
            return wire.write(request).answer();
          }
        });
  }

  static String request(String line, String body, String... headers) {
    return line
        + " HTTP/1.1\r\nHost: shop.example\r\n"
        + String.join("", List.of(headers).stream().map(header -> header + "\r\n").toList())
        + (body.isEmpty() ? "" : "Content-Length: " + body.length() + "\r\n")
        + "\r\n"
        + body;
  }

  Wire write(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return this;
  }

  Answer answer() throws IOException {
    Answer head = head();
    var body = new ByteArrayOutputStream();
    if (head.header("Transfer-Encoding").equals("chunked")) {
      for (byte[] piece = chunk(); piece.length > 0; piece = chunk()) {
        body.write(piece);
      }
    } else if (!head.header("Content-Length").isEmpty()) {
      body.write(in.readNBytes(Integer.parseInt(head.header("Content-Length"))));
    } else if (head.header("Connection").equals("close")) {
      body.write(in.readAllBytes());
    }
    return new Answer(head.status(), head.headers(), body.toByteArray(), head.version());
  }

  Answer head() throws IOException {
    int status = Integer.parseInt(line().split(" ", -1)[1]);
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] field = line.split(": ?", 2);
      headers.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1]);
    }
    return new Answer(status, headers, new byte[0], HttpClient.Version.HTTP_1_1);
  }

  byte[] chunk() throws IOException {
    byte[] piece = in.readNBytes(Integer.parseInt(line(), 16));
    line();
    return piece;
  }

  boolean hasBytes() {
    return Io.get(in::available) > 0;
  }

  /** Waits for the other side to close, and is false if it answers instead. */
  boolean isClosedByPeer() {
    return Io.get(in::read) < 0;
  }

  private String line() throws IOException {
    var line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("The connection ended after: " + line);
      }
      line.append((char) next);
    }
    return line.toString().replace("\r", "");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
