package dev.semel.internal.http.body;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary file that only this user can read. It is no channel, because an interrupt of the
 * handler's thread would close one.
 */
final class Spool implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Spool.class);

  private final File path;
  private final RandomAccessFile file;
  private final boolean unlinked;

  Spool() throws IOException {
    path = Files.createTempFile("semel-", ".body").toFile();
    try {
      file = new RandomAccessFile(path, "rw");
    } finally {
      // Where an open file can be unlinked, not even a crash leaves it behind.
      unlinked = path.delete();
    }
  }

  void append(byte[] bytes, int offset, int length) throws IOException {
    file.write(bytes, offset, length);
  }

  InputStream open() {
    return new InputStream() {
      private long position;

      @Override
      public int read() throws IOException {
        var one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        int count = readAt(position, target, offset, length);
        position += Math.max(count, 0);
        return count;
      }
    };
  }

  private synchronized int readAt(long position, byte[] target, int offset, int length)
      throws IOException {
    file.seek(position);
    return file.read(target, offset, length);
  }

  @Override
  public synchronized void close() {
    try {
      file.close();
      if (!unlinked) {
        Files.deleteIfExists(path.toPath());
      }
    } catch (IOException e) {
      log.warn("Could not remove the temporary file {}", path, e);
    }
  }
}
