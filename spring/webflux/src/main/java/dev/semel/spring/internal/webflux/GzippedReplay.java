package dev.semel.spring.internal.webflux;

import dev.semel.internal.content.HeaderValue;
import dev.semel.internal.http.StoredResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Unpacks a stored response for a retry that does not take gzip, as the first request did. */
public final class GzippedReplay {
  private static final List<String> OF_PACKED_BYTES =
      List.of("Content-Encoding", "Content-MD5", "Content-Digest", "Repr-Digest", "Digest");

  private GzippedReplay() {}

  /** Whether a request asks for gzip. One that names no coding, like curl's, cannot read it. */
  public static boolean isAccepted(HttpHeaders request) {
    List<HeaderValue> codings =
        Headers.lines(request, HttpHeaders.ACCEPT_ENCODING).stream()
            .flatMap(line -> Stream.of(line.split(",", -1)))
            .map(HeaderValue::parse)
            .toList();
    return Stream.concat(
            codings.stream().filter(coding -> isGzip(coding.value())),
            codings.stream().filter(coding -> coding.value().equals("*")))
        .findFirst()
        .filter(coding -> !coding.parameters().getOrDefault("q", "1").matches("0(\\.0*)?"))
        .isPresent();
  }

  /** Whether the value of a {@code Content-Encoding} header names gzip and nothing else. */
  public static boolean isGzip(String coding) {
    return coding.strip().matches("(?i)(x-)?gzip");
  }

  /** Asked once the replay's headers are set. */
  static boolean needsUnpacking(ServerWebExchange exchange) {
    List<String> codings =
        Headers.lines(exchange.getResponse().getHeaders(), HttpHeaders.CONTENT_ENCODING);
    return codings.size() == 1
        && isGzip(codings.get(0))
        && !isAccepted(exchange.getRequest().getHeaders());
  }

  /**
   * Unpacks twice, first for the length, as the result may be too large to hold. Bytes that are not
   * gzip after all are sent as they are.
   */
  static Mono<Void> unpack(byte[] packed, ServerHttpResponse response) {
    return Mono.fromCallable(() -> unpackedLength(packed))
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(
            length -> {
              if (length < 0) {
                return WaitingBytes.write(packed, true, response);
              }
              describeUnpacked(response.getHeaders(), length);
              return response.writeWith(
                  Buffers.read(() -> open(packed)).map(response.bufferFactory()::wrap));
            });
  }

  private static void describeUnpacked(HttpHeaders headers, long length) {
    OF_PACKED_BYTES.forEach(
        name -> Headers.apply(List.of(new StoredResponse.Header(name, null, true)), headers));
    headers.setContentLength(length);
    String tag = headers.getFirst(HttpHeaders.ETAG);
    if (tag != null && tag.startsWith("\"")) {
      headers.set(HttpHeaders.ETAG, "W/" + tag);
    }
  }

  private static long unpackedLength(byte[] packed) {
    try (InputStream in = open(packed)) {
      return in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException notGzip) {
      return -1;
    }
  }

  private static InputStream open(byte[] packed) throws IOException {
    return new GZIPInputStream(new ByteArrayInputStream(packed));
  }
}
