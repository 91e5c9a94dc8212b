package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNullElseGet;

import dev.semel.internal.http.Ending.Kind;
import dev.semel.internal.http.Route;
import dev.semel.internal.http.StoredResponse;
import dev.semel.internal.http.body.ResponseBudget;
import dev.semel.internal.http.body.ResponseBuffer;
import dev.semel.internal.run.Run;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * The body of the first response. It keeps the bytes for the record, and keeps the end of the
 * response from the client until the key is settled and {@link #send} is called. Its calls come one
 * after another, though not on one thread.
 */
final class Recording {

  private final ResponseBuffer buffer = new ResponseBuffer(ResponseBudget.OF_THIS_JVM);
  private final RecordingResponse response;
  private final Route route;
  private final Run run;

  private Kind kind = Kind.PLAIN;
  private boolean streamed;
  private long declaredLength;
  private long size;
  private boolean kept = true;
  private boolean stopped;
  private volatile boolean ended = true;
  private @Nullable ClientStream stream;

  /** A single buffer that is too large to record, and must still reach a filter as one. */
  private byte @Nullable [] unrecorded;

  Recording(RecordingResponse response, Route route, Run run) {
    this.response = response;
    this.route = route;
    this.run = run;
  }

  /** Takes the handler's body. It completes when the body has, whatever has reached the client. */
  Mono<Void> record(Flux<byte[]> body, Kind given) {
    return Mono.deferContextual(
        context -> {
          begin(given);
          return body.concatMap(
                  bytes -> append(bytes, context).then(Mono.fromSupplier(this::stopsHandler)), 0)
              .takeUntil(stop -> stop)
              .then(Mono.fromRunnable(() -> ended = true));
        });
  }

  /** The same for a body of one buffer, which Spring has at hand and releases on a cancel. */
  Mono<Void> record(Mono<? extends DataBuffer> body) {
    return Mono.deferContextual(
        context -> {
          begin(Kind.SINGLE);
          return body.flatMap(whole -> append(Buffers.take(whole), context))
              .doOnSuccess(nothing -> ended = true);
        });
  }

  /** False if bytes were not kept, or are missing from its end. A replay would hide that. */
  boolean isWhole() {
    long declared = response.declaredLength();
    return kept && ended && !stopped && (declared < 0 || size == declared);
  }

  /** Whether the handler began a body that then failed, or was cancelled. */
  boolean isBroken() {
    return !ended;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean hasReachedClient() {
    return stream != null;
  }

  /** How the handler gave the body. */
  Kind kind() {
    return kind;
  }

  byte[] bytes() {
    return buffer.bytes();
  }

  /** Gives the server all that was held. A response that the handler left open stays open. */
  Mono<Void> send(boolean commit) {
    return Mono.<Void>deferContextual(
            context -> {
              if (stream != null) {
                return sendHeld(context).then(stream.end());
              }
              ServerHttpResponse real = response.giveHead();
              return response.client().whileThere(() -> write(real, commit));
            })
        .doFinally(signal -> discard());
  }

  /** Sends what there is, and then breaks the connection, as the server would have. */
  Mono<Void> breakOff(Throwable failure) {
    return Mono.<Void>deferContextual(
            context -> sendHeld(context).then(open(context).breakOff(failure)))
        .doFinally(signal -> discard());
  }

  /** Drops what was held, and gives its share of the heap back. */
  void discard() {
    buffer.clear();
  }

  private Mono<Void> write(ServerHttpResponse real, boolean commit) {
    if (kind == Kind.PLAIN) {
      return commit ? real.setComplete() : Mono.empty();
    }
    Mono<Void> written =
        WholeBody.write(requireNonNullElseGet(unrecorded, buffer::bytes), kind, real);
    if (!response.isWatched()) {
      // A slow client must not keep other responses from being recorded.
      discard();
    }
    return written;
  }

  private void begin(Kind given) {
    kind = given;
    ended = false;
    declaredLength = response.declaredLength();
    streamed =
        (given == Kind.FLUSHED
                || route.streams(response.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE)))
            && !StoredResponse.forbidsBody(response.status())
            && !staysWhole();
  }

  /** The piece that fills a declared length is held back, or the client would see the end. */
  private Mono<Void> append(byte[] bytes, ContextView context) {
    if (bytes.length == 0) {
      return Mono.empty();
    }
    size += bytes.length;
    boolean isLast = declaredLength >= 0 && size >= declaredLength;
    kept =
        kept
            && size <= route.maxResponse
            && buffer.reserve(
                bytes.length,
                route.maxResponse,
                declaredLength,
                streamed ? ResponseBudget.Need.STREAM : ResponseBudget.Need.ORDINARY);
    if (kept) {
      buffer.put(bytes, 0, bytes.length);
      return streamed && !isLast ? sendHeld(context) : Mono.empty();
    }
    if (staysWhole()) {
      unrecorded = bytes;
      return Mono.empty();
    }
    Mono<Void> before = sendHeld(context);
    int now = isLast ? bytes.length - 1 : bytes.length;
    buffer.clear();
    buffer.put(bytes, now, bytes.length - now);
    return before.then(send(ByteBuffer.wrap(bytes, 0, now), context));
  }

  /**
   * A hang-up is hidden from the handler while going on can add to the record. After that it stops
   * the body, which may have no end.
   */
  private boolean stopsHandler() {
    boolean unheard = response.client().isGone() || (stream != null && stream.isOver());
    stopped = unheard && (size > route.maxResponse || run.nanosLeft() < 0);
    return stopped;
  }

  private boolean staysWhole() {
    return kind == Kind.SINGLE && response.isWatched();
  }

  private Mono<Void> sendHeld(ContextView context) {
    List<ByteBuffer> held = new ArrayList<>(1);
    buffer.sendRest((bytes, offset, length) -> held.add(ByteBuffer.wrap(bytes, offset, length)));
    return send(held.get(0), context);
  }

  private Mono<Void> send(ByteBuffer bytes, ContextView context) {
    ClientStream client = open(context);
    return WaitingBytes.isLarge(bytes.remaining())
        ? WaitingBytes.send(bytes, pieces -> pieces.concatMap(client::send, 0).then())
        : client.send(bytes);
  }

  private ClientStream open(ContextView context) {
    if (stream == null) {
      boolean flushes = streamed && (kind == Kind.FLUSHED || !response.isWatched());
      stream = new ClientStream(response.giveHead(), flushes, response.client(), context);
    }
    return stream;
  }
}
