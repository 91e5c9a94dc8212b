package dev.semel.internal.http.body;

import dev.semel.internal.http.BadRequest;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A body that can be read again: in the heap if it is small, else in a private file. */
public final class Body implements AutoCloseable {
  public static final int LARGEST_IN_HEAP = 64 * 1024;

  private final byte[] bytes;
  private final @Nullable Spool spool;
  private final long size;

  Body(byte[] bytes, @Nullable Spool spool, long size) {
    this.bytes = bytes;
    this.spool = spool;
    this.size = size;
  }

  /** Reads to the end, or until the limit is passed. The declared length is only a hint. */
  public static Body read(InputStream in, long declared, long limit)
      throws IOException, BadRequest {
    int room = (int) Math.min(limit, LARGEST_IN_HEAP) + 1;
    var buffer = new byte[(int) Math.min(room, declared >= 0 ? declared : 2048)];
    int count = in.readNBytes(buffer, 0, buffer.length);
    if (count == buffer.length && count < room) {
      int next = in.read();
      if (next < 0) {
        return new Body(buffer, null, count);
      }
      buffer = Arrays.copyOf(buffer, room);
      buffer[count++] = (byte) next;
      count += in.readNBytes(buffer, count, room - count);
    }
    if (count < room) {
      return new Body(Arrays.copyOf(buffer, count), null, count);
    }
    try (var collector = new BodyCollector(limit)) {
      for (; count >= 0; count = in.read(buffer)) {
        collector.append(buffer, count);
      }
      return collector.finish();
    }
  }

  /** A copy in a file of what remains in a buffer that has an array. */
  public static Body inFile(ByteBuffer bytes) throws IOException {
    var spool = new Spool();
    try {
      spool.append(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    } catch (IOException e) {
      spool.close();
      throw e;
    }
    return new Body(new byte[0], spool, bytes.remaining());
  }

  public long size() {
    return size;
  }

  /** A stream from the start, which does not disturb others. */
  public InputStream open() {
    return spool == null ? new ByteArrayInputStream(bytes) : new BufferedInputStream(spool.open());
  }

  /** Nobody may change it, as it may be the body's own. */
  public byte[] toByteArray() throws IOException {
    if (spool == null) {
      return bytes;
    }
    var all = new byte[Math.toIntExact(size)];
    new DataInputStream(open()).readFully(all);
    return all;
  }

  @Override
  public void close() {
    if (spool != null) {
      spool.close();
    }
  }
}
