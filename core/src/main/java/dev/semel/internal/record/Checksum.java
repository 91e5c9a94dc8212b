package dev.semel.internal.record;

import dev.semel.internal.ByteReader;
import dev.semel.internal.ByteWriter;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The frame of stored bytes: a version first, and a CRC-32C last. */
final class Checksum {
  private Checksum() {}

  static byte[] appendTo(ByteWriter out) {
    return ByteBuffer.allocate(out.size() + Integer.BYTES)
        .put(out.array(), 0, out.size())
        .putInt(of(out.array(), out.size()))
        .array();
  }

  /** Reads what lies between the version and the checksum. */
  static ByteReader verified(byte[] data, int newestVersion) {
    int end = data.length - Integer.BYTES;
    var in = new ByteReader(data, end);
    if (in.get() > newestVersion) {
      throw ByteReader.unreadable("was written by a newer release of Semel");
    }
    if (ByteBuffer.wrap(data).getInt(end) != of(data, end)) {
      throw ByteReader.unreadable("is damaged");
    }
    return in;
  }

  private static int of(byte[] data, int length) {
    var crc = new CRC32C();
    crc.update(data, 0, length);
    return (int) crc.getValue();
  }
}
