package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** The keys and values in Redis. {@code record.lua} describes them, and reads them too. */
final class Layout {
  private static final byte VERSION = 1;
  private static final int HEAD = 10;
  private static final int RETENTION = 6;

  private Layout() {}

  /** The braces put a record and its markers in one slot of a cluster. */
  static byte[] key(RecordId id) {
    return (id.namespace() + ":{" + id.reference() + "}").getBytes(UTF_8);
  }

  static byte[] releasedKey(RecordId id, long owner) {
    return (id.namespace() + ":{" + id.reference() + "}:" + Long.toHexString(owner))
        .getBytes(UTF_8);
  }

  static Duration runningTtl(Lease lease) {
    return Duration.ofMillis(lease.duration().toMillis() + lease.retention().toMillis());
  }

  static byte[] owner(long owner) {
    return ByteBuffer.allocate(Long.BYTES).putLong(owner).array();
  }

  static byte[] running(Lease lease, byte[] data) {
    return unfinished('R', lease, data);
  }

  static byte[] abandoned(Lease lease, byte[] data) {
    return unfinished('A', lease, data);
  }

  static byte[] completed(Lease lease, byte[] data) {
    return head('C', lease, data.length).put(data).array();
  }

  /** What a claim or a take-over leaves. */
  static Replicas.Write ownership(Lease lease) {
    return new Replicas.Write(key(lease.id()), owner(lease.owner()), new byte[0]);
  }

  /** What writing a completed or abandoned value leaves. */
  static Replicas.Write ending(Lease lease, byte[] value) {
    return new Replicas.Write(key(lease.id()), owner(lease.owner()), new byte[] {value[1]});
  }

  static Replicas.Write releaseMarker(Lease lease) {
    return new Replicas.Write(releasedKey(lease.id(), lease.owner()), new byte[0], new byte[0]);
  }

  static StoredRecord read(StoredRecord.State state, byte[] value) {
    int start = state == StoredRecord.State.COMPLETED ? HEAD : HEAD + RETENTION;
    return new StoredRecord(
        state, ByteBuffer.wrap(value).getLong(2), Arrays.copyOfRange(value, start, value.length));
  }

  /** Only the script can tell the other states apart. */
  static Optional<StoredRecord> readIfCompleted(byte[] value) {
    return value.length >= HEAD && value[0] == VERSION && value[1] == 'C'
        ? Optional.of(read(StoredRecord.State.COMPLETED, value))
        : Optional.empty();
  }

  private static byte[] unfinished(char mark, Lease lease, byte[] data) {
    long retention = lease.retention().toMillis();
    return head(mark, lease, RETENTION + data.length)
        .putShort((short) (retention >> 32))
        .putInt((int) retention)
        .put(data)
        .array();
  }

  private static ByteBuffer head(char mark, Lease lease, int more) {
    return ByteBuffer.allocate(HEAD + more).put(VERSION).put((byte) mark).putLong(lease.owner());
  }
}
