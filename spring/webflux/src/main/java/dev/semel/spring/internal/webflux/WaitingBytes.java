package dev.semel.spring.internal.webflux;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.http.body.Body;
import dev.semel.internal.http.body.BodyBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A large part of a response that waits for its client to read it: in the heap while the budget has
 * room, and otherwise in a file. The server gets it in pieces, as it copies whatever it is given.
 */
final class WaitingBytes {
  private static final RareLog failures = new RareLog(LoggerFactory.getLogger(WaitingBytes.class));

  private final BodyBudget.Share share = BodyBudget.RESPONSES.share();

  /** The only reference that outlasts the call to {@link #send}, so that it can be dropped. */
  private volatile @Nullable ByteBuffer inHeap;

  private volatile @Nullable Body inFile;
  private volatile boolean closed;

  private WaitingBytes(ByteBuffer bytes) {
    inHeap = bytes;
  }

  static boolean isLarge(int size) {
    return size > Body.LARGEST_IN_HEAP;
  }

  /** Writes a whole body, with its length if the server would have sent that for one buffer. */
  static Mono<Void> write(byte[] body, boolean withLength, ServerHttpResponse response) {
    if (withLength && response.getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING) == null) {
      response.getHeaders().setContentLength(body.length);
    }
    return send(
        ByteBuffer.wrap(body),
        pieces -> response.writeWith(pieces.map(response.bufferFactory()::wrap)));
  }

  /** Keeps the bytes until the writer has ended. The result is for one subscriber. */
  static Mono<Void> send(ByteBuffer bytes, Function<Flux<ByteBuffer>, Mono<Void>> writer) {
    var waiting = new WaitingBytes(bytes);
    return Mono.defer(() -> writer.apply(waiting.pieces())).doFinally(signal -> waiting.close());
  }

  private Flux<ByteBuffer> pieces() {
    return share.grow(requireNonNull(inHeap).remaining())
        ? fromHeap()
        : Mono.fromCallable(this::moveToFile)
            .subscribeOn(Schedulers.boundedElastic())
            .flatMapMany(Function.identity());
  }

  private Flux<ByteBuffer> fromHeap() {
    ByteBuffer all = requireNonNull(inHeap).slice();
    return Flux.range(0, (all.limit() + Buffers.PIECE - 1) / Buffers.PIECE)
        .map(index -> index * Buffers.PIECE)
        .map(start -> all.slice(start, Math.min(Buffers.PIECE, all.limit() - start)));
  }

  /** Without a file it stays in the heap, since the work is done and the client must learn that. */
  private Flux<ByteBuffer> moveToFile() {
    try {
      Body file = Body.inFile(requireNonNull(inHeap));
      inFile = file;
      inHeap = null;
      if (closed) {
        file.close();
        return Flux.empty();
      }
      return Buffers.read(file::open).map(ByteBuffer::wrap);
    } catch (IOException e) {
      failures.warn(() -> "A response for a slow client cannot be written to java.io.tmpdir: " + e);
      return fromHeap();
    }
  }

  private void close() {
    closed = true;
    share.release();
    Body file = inFile;
    if (file != null) {
      Schedulers.boundedElastic().schedule(file::close);
    }
  }
}
