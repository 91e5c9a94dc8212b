package dev.semel.spring.internal.webflux;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** The server's buffers are pooled, and one that is kept leaks on a cancel or an error. */
final class Buffers {
  /** Small, since the server holds several pieces for each peer that has stopped reading. */
  static final int PIECE = 16 << 10;

  private Buffers() {}

  /** Reads a stream on a thread that may block, and no faster than its pieces are asked for. */
  static Flux<byte[]> read(Callable<InputStream> source) {
    return Flux.<byte[], InputStream>generate(
            source,
            (in, pieces) -> {
              try {
                byte[] piece = in.readNBytes(PIECE);
                if (piece.length == 0) {
                  pieces.complete();
                } else {
                  pieces.next(piece);
                }
              } catch (IOException e) {
                pieces.error(e);
              }
              return in;
            })
        .subscribeOn(Schedulers.boundedElastic());
  }

  /** Copies each buffer and releases it at once. */
  static Flux<byte[]> copied(Publisher<? extends DataBuffer> buffers) {
    return Flux.from(buffers)
        .map(Buffers::take)
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
  }

  /** A copy that leaves the buffer unread. A small part gives each of its readers the same one. */
  static DataBuffer peek(DataBuffer buffer) {
    try {
      var copy = ByteBuffer.allocate(buffer.readableByteCount());
      buffer.toByteBuffer(copy);
      return DefaultDataBufferFactory.sharedInstance.wrap(copy);
    } finally {
      DataBufferUtils.release(buffer);
    }
  }

  /** Copies one buffer, and releases it. */
  static byte[] take(DataBuffer buffer) {
    try {
      var bytes = new byte[buffer.readableByteCount()];
      buffer.read(bytes);
      return bytes;
    } finally {
      DataBufferUtils.release(buffer);
    }
  }
}
