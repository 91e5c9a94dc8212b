package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNullElse;

import dev.semel.internal.http.Ending;
import dev.semel.internal.http.HeaderLog;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.run.Run;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseCookie;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The response that the handler writes to. It has a head of its own, because after a hang-up the
 * server's response is no longer the handler's to change. Its body goes to a {@link Recording}.
 */
final class RecordingResponse extends AbstractServerHttpResponse {
  private static final String CONTENT_TYPE = HttpHeaders.CONTENT_TYPE;

  private final Route route;
  private final Run run;
  private final Recording recording;

  /** The headers that filters in front had set. They are not stored. */
  private final List<Headers.Field> outerHeaders;

  private List<Headers.Field> givenHeaders;
  private @Nullable List<Headers.Field> committedHeaders;
  private volatile ServerHttpResponse real;
  private volatile Client client;

  RecordingResponse(ServerHttpResponse real, Client client, Route route, Run run) {
    super(real.bufferFactory());
    this.real = real;
    this.route = route;
    this.run = run;
    this.client = client;
    recording = new Recording(this, route, run);
    outerHeaders = Headers.copyOf(real.getHeaders());
    givenHeaders = outerHeaders;
    outerHeaders.forEach(field -> getHeaders().addAll(field.name(), field.values()));
    setStatusCode(real.getStatusCode());
  }

  /** Sends what is written from here on through another subscription of the server's. */
  void redirectTo(ServerHttpResponse other, Client otherClient) {
    real = other;
    client = otherClient;
  }

  /** Drops this response, and gives one in its place that has only some of its headers. */
  RecordingResponse afresh(Predicate<String> keptHeaders) {
    recording.discard();
    if (!client.isGone() && !real.isCommitted()) {
      Headers.apply(Headers.changes(givenHeaders, outerHeaders), real.getHeaders());
      real.setStatusCode(HttpStatus.OK);
    }
    var next = new RecordingResponse(real, client, route, run);
    Headers.apply(
        Headers.changes(outerHeaders, ownHeaders()).stream()
            .filter(call -> keptHeaders.test(call.name()))
            .toList(),
        next.getHeaders());
    return next;
  }

  boolean isWatched() {
    return WholeBody.isWatched(real);
  }

  Client client() {
    return client;
  }

  Recording recording() {
    return recording;
  }

  int status() {
    return requireNonNullElse(getStatusCode(), HttpStatus.OK).value();
  }

  /** Whether something behind the filter has written to the server's response instead. */
  boolean wasBypassed() {
    return !isCommitted() && !client.isGone() && real.isCommitted();
  }

  /** The response as it stands, for the record. */
  StoredResponse snapshot() {
    var calls = new HeaderLog();
    Headers.changes(outerHeaders, ownHeaders())
        .forEach(call -> calls.note(call.name(), call.value(), call.replaces()));
    return new StoredResponse(
        status(),
        getHeaders().getFirst(CONTENT_TYPE),
        null,
        calls.calls(),
        recording.bytes(),
        declaredLength() >= 0,
        List.of(),
        new Ending(recording.kind(), null));
  }

  /** The length that the body must have, or -1. */
  long declaredLength() {
    return StoredResponse.forbidsBody(status()) ? -1 : getHeaders().getContentLength();
  }

  /** Gives the server's response what has been set on this one, and returns that response. */
  ServerHttpResponse giveHead() {
    ServerHttpResponse target = real;
    if (!client.isGone() && target.setStatusCode(getStatusCode())) {
      giveHeaders();
    }
    return target;
  }

  /** Gives it the headers and cookies that it has not been given yet. */
  void giveHeaders() {
    List<Headers.Field> headers = ownHeaders();
    Headers.apply(Headers.changes(givenHeaders, headers), real.getHeaders());
    givenHeaders = headers;
    for (List<ResponseCookie> named : getCookies().values()) {
      for (ResponseCookie cookie : named) {
        if (!real.getCookies().getOrDefault(cookie.getName(), List.of()).contains(cookie)) {
          real.addCookie(cookie);
        }
      }
    }
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // Spring has declared it so.
  public <T> T getNativeResponse() {
    return ServerHttpResponseDecorator.getNativeResponse(real);
  }

  @Override
  protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
    return body instanceof Mono<? extends DataBuffer> single
        ? recording.record(single)
        : recording.record(Buffers.copied(body), Ending.Kind.PIECES);
  }

  @Override
  protected Mono<Void> writeAndFlushWithInternal(
      Publisher<? extends Publisher<? extends DataBuffer>> body) {
    return recording.record(
        Flux.from(body)
            .concatMap(Buffers::copied, 0)
            .doOnDiscard(DataBuffer.class, DataBufferUtils::release),
        Ending.Kind.FLUSHED);
  }

  @Override
  protected void applyStatusCode() {}

  @Override
  protected void applyHeaders() {
    committedHeaders = Headers.copyOf(getHeaders());
  }

  @Override
  protected void applyCookies() {}

  private List<Headers.Field> ownHeaders() {
    return committedHeaders != null ? committedHeaders : Headers.copyOf(getHeaders());
  }
}
