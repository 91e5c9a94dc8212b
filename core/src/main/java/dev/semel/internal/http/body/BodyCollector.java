package dev.semel.internal.http.body;

import dev.semel.internal.ByteWriter;
import dev.semel.internal.delivery.RareLog;
import dev.semel.internal.http.BadRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Takes a body piece by piece, and moves it to a temporary file once it is too large for the heap.
 */
public final class BodyCollector implements AutoCloseable {
  private static final RareLog failures = new RareLog(LoggerFactory.getLogger(Body.class));

  private final ByteWriter start = new ByteWriter(0);
  private final long limit;
  private final int largestInHeap;
  private @Nullable Spool spool;
  private long size;

  public BodyCollector(long limit) {
    this(limit, Body.LARGEST_IN_HEAP);
  }

  private BodyCollector(long limit, int largestInHeap) {
    this.limit = limit;
    this.largestInHeap = largestInHeap;
  }

  /** One that uses a file from the first byte on. */
  public static BodyCollector toFile(long limit) {
    return new BodyCollector(limit, 0);
  }

  public void append(byte[] bytes, int length) throws BadRequest {
    size += length;
    if (size > limit) {
      throw BadRequest.tooLarge(limit);
    }
    if (size <= largestInHeap) {
      start.put(bytes, 0, length);
      return;
    }
    try {
      if (spool == null) {
        spool = new Spool();
        spool.append(start.array(), 0, start.size());
      }
      spool.append(bytes, 0, length);
    } catch (IOException e) {
      failures.warn(
          () -> "Refused a request, because its body cannot be written to java.io.tmpdir: " + e);
      throw BadRequest.noRoomForBody();
    }
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** From now on it is the body that must be closed. */
  public Body finish() {
    var body = new Body(spool == null ? start.toByteArray() : new byte[0], spool, size);
    spool = null;
    return body;
  }

  @Override
  public void close() {
    if (spool != null) {
      spool.close();
    }
  }
}
