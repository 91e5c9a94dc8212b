package dev.semel.rig;

import static dev.semel.rig.Wait.until;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A request under construction. Each call returns a changed copy. */
public record Http(
    int port,
    String method,
    String path,
    List<String> headers,
    HttpRequest.BodyPublisher content,
    HttpClient.Version version) {
  public static final String FORM = "application/x-www-form-urlencoded";
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  /** A POST of a small JSON body, with no key. */
  public static Http post(int port, String path) {
    return new Http(
            port,
            "POST",
            path,
            List.of(),
            HttpRequest.BodyPublishers.noBody(),
            HttpClient.Version.HTTP_1_1)
        .json("{\"amount\":1200,\"currency\":\"USD\"}");
  }

  public static Http get(int port, String path) {
    return new Http(
        port,
        "GET",
        path,
        List.of(),
        HttpRequest.BodyPublishers.noBody(),
        HttpClient.Version.HTTP_1_1);
  }

  public Http to(int other) {
    return new Http(other, method, path, headers, content, version);
  }

  public Http at(String other) {
    return new Http(port, method, other, headers, content, version);
  }

  public Http method(String other) {
    return new Http(port, other, path, headers, content, version);
  }

  public Http http2() {
    return new Http(port, method, path, headers, content, HttpClient.Version.HTTP_2);
  }

  public Http key(String key) {
    return header("Idempotency-Key", key);
  }

  public Http newKey() {
    return key(UUID.randomUUID().toString());
  }

  /** Replaces a header. With several values it is sent on several lines, and with none left out. */
  public Http header(String name, String... values) {
    List<String> kept = new ArrayList<>();
    for (int i = 0; i < headers.size(); i += 2) {
      if (!headers.get(i).equalsIgnoreCase(name)) {
        kept.addAll(headers.subList(i, i + 2));
      }
    }
    Stream.of(values).forEach(value -> kept.addAll(List.of(name, value)));
    return new Http(port, method, path, kept, content, version);
  }

  public Http json(String text) {
    return body("application/json", text.getBytes(UTF_8));
  }

  public Http form(String text) {
    return body(FORM, text.getBytes(UTF_8));
  }

  public Http body(String type, byte[] bytes) {
    return body(type, HttpRequest.BodyPublishers.ofByteArray(bytes));
  }

  public Http body(String type, HttpRequest.BodyPublisher publisher) {
    return new Http(port, method, path, headers, publisher, version).header("Content-Type", type);
  }

  /** The same body, with no declared length. */
  public Http chunked() {
    return new Http(
        port, method, path, headers, HttpRequest.BodyPublishers.fromPublisher(content), version);
  }

  public HttpRequest.Builder builder() {
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .version(version)
            .timeout(Duration.ofSeconds(60))
            .method(method, content);
    return headers.isEmpty() ? builder : builder.headers(headers.toArray(String[]::new));
  }

  public Answer send() {
    return start().join();
  }

  public CompletableFuture<Answer> start() {
    return start(builder().build());
  }

  /** A broken connection is an answer with status 0. */
  public static CompletableFuture<Answer> start(HttpRequest request) {
    return CLIENT
        .sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
        .handle(
            (response, failure) ->
                failure == null
                    ? new Answer(
                        response.statusCode(),
                        response.headers().map(),
                        response.body(),
                        response.version())
                    : new Answer(
                        0,
                        Map.of(),
                        failure.toString().getBytes(UTF_8),
                        HttpClient.Version.HTTP_1_1));
  }

  /** Returns as soon as the headers are in. */
  public HttpResponse<InputStream> open() {
    return Io.get(() -> CLIENT.send(builder().build(), HttpResponse.BodyHandlers.ofInputStream()));
  }

  /** Sends it again while the answer is one that a client should retry. */
  public Answer settle() {
    return until(this::send, answer -> !Set.of(0, 409, 503).contains(answer.status()));
  }
}
