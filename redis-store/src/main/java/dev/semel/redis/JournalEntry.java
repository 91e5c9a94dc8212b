package dev.semel.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.RecordId;
import java.nio.ByteBuffer;

/**
 * A member of a journal: owner (8 bytes), serial number (4 bytes), reference. The number sets apart
 * the writes of one owner, so that removing the entry of a claim that lost spares the next one's.
 *
 * @param journal the key of the sorted set
 */
record JournalEntry(String journal, RecordId id, long owner, int serial) {
  private static final int HEAD = Long.BYTES + Integer.BYTES;

  static JournalEntry read(String journal, String namespace, byte[] member) {
    ByteBuffer in = ByteBuffer.wrap(member);
    var id = new RecordId(namespace, new String(member, HEAD, member.length - HEAD, UTF_8));
    return new JournalEntry(journal, id, in.getLong(), in.getInt());
  }

  byte[] key() {
    return journal.getBytes(UTF_8);
  }

  byte[] member() {
    byte[] reference = id.reference().getBytes(UTF_8);
    return ByteBuffer.allocate(HEAD + reference.length)
        .putLong(owner)
        .putInt(serial)
        .put(reference)
        .array();
  }
}
