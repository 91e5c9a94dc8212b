package dev.semel.spring.internal.webflux;

import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import reactor.core.publisher.Flux;

/** The server's buffers are pooled, and one that is kept leaks on a cancel or an error. */
final class Buffers {
  private Buffers() {}

  /** Copies each buffer and releases it at once. */
  static Flux<byte[]> copied(Publisher<? extends DataBuffer> buffers) {
    return Flux.from(buffers)
        .map(Buffers::take)
        .doOnDiscard(DataBuffer.class, DataBufferUtils::release);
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
