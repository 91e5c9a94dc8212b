package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** The keys and values in Redis. {@code layout.lua} describes them, and reads them too. */
final class Layout {
  /** The bytes of a time or a duration in milliseconds. */
  static final int TIME = 6;

  /** The hash tag of the keys that all runs share. */
  static final String SHARED = "all";

  private static final byte[] LISTED = Lua.text(":listed");
  private static final byte[] STEPS = Lua.text(":steps");
  private static final byte[] COPY = Lua.text(":copy");
  private static final byte VERSION = 1;

  /** The bytes of a version, a state and an owner. */
  static final int HEAD = 10;

  private Layout() {}

  /** The braces put a record and its markers in one slot of a cluster. */
  static byte[] key(RecordId id) {
    return (id.namespace() + ":{" + id.reference() + "}").getBytes(UTF_8);
  }

  static byte[] releasedKey(RecordId id, long owner) {
    return (id.namespace() + ":{" + id.reference() + "}:" + Long.toHexString(owner))
        .getBytes(UTF_8);
  }

  /** A script's keys for a record that is not a run's, such as a lock. */
  static byte[][] recordKeys(RecordId id, long owner) {
    return new byte[][] {key(id), releasedKey(id, owner)};
  }

  /** A script's keys for a run. */
  static byte[][] runKeys(RecordId id, long owner) {
    byte[] key = key(id);
    return new byte[][] {
      key, releasedKey(id, owner), beside(key, LISTED), beside(key, STEPS), beside(key, COPY)
    };
  }

  static String journal(String namespace, String tag) {
    return namespace + ":runs{" + tag + "}.journal";
  }

  static byte[] list(String namespace) {
    return shared(namespace, "listed");
  }

  static byte[] shared(String namespace, String name) {
    return (namespace + ":runs{" + SHARED + "}." + name).getBytes(UTF_8);
  }

  static ByteBuffer putTime(ByteBuffer out, long millis) {
    return out.putShort((short) (millis >> 32)).putInt((int) millis);
  }

  static long getTime(ByteBuffer in) {
    return Short.toUnsignedLong(in.getShort()) << 32 | Integer.toUnsignedLong(in.getInt());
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
  static Keepers.Write ownership(Lease lease) {
    return new Keepers.Write(key(lease.id()), owner(lease.owner()), new byte[0]);
  }

  /** What writing a completed or abandoned value leaves. */
  static Keepers.Write ending(Lease lease, byte[] value) {
    return new Keepers.Write(key(lease.id()), owner(lease.owner()), new byte[] {value[1]});
  }

  static Keepers.Write releaseMarker(Lease lease) {
    return new Keepers.Write(releasedKey(lease.id(), lease.owner()), new byte[0], new byte[0]);
  }

  static Keepers.Write step(RecordId id, int number) {
    return new Keepers.Write(beside(key(id), STEPS), Lua.number(number), Lua.text("#"));
  }

  /** Goes by the first two bytes of a value. */
  static boolean isUnfinished(byte[] head) {
    return head.length >= 2 && head[0] == VERSION && (head[1] == 'R' || head[1] == 'A');
  }

  static StoredRecord read(StoredRecord.State state, byte[] value) {
    int start = state == StoredRecord.State.COMPLETED ? HEAD : HEAD + TIME;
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
    return putTime(head(mark, lease, TIME + data.length), lease.retention().toMillis())
        .put(data)
        .array();
  }

  private static byte[] beside(byte[] key, byte[] suffix) {
    return ByteBuffer.allocate(key.length + suffix.length).put(key).put(suffix).array();
  }

  private static ByteBuffer head(char mark, Lease lease, int more) {
    return ByteBuffer.allocate(HEAD + more).put(VERSION).put((byte) mark).putLong(lease.owner());
  }
}
