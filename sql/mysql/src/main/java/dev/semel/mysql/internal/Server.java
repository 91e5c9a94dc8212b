package dev.semel.mysql.internal;

import dev.semel.store.StoreException;
import java.sql.Connection;

/** What the first contact has shown of the server. */
final class Server {
  /** For what a record has besides the body of its response. */
  private static final long HEADROOM = 64 << 10;

  /**
   * @param checksSnapshots whether MariaDB's {@code innodb_snapshot_isolation} is on
   * @param takesBlocks whether it runs {@code begin not atomic ... end}, as MariaDB does
   */
  record Traits(long maxPacket, boolean checksSnapshots, boolean takesBlocks) {}

  private volatile Traits traits = new Traits(Integer.MAX_VALUE, false, false);

  void learn(Traits found) {
    traits = found;
  }

  Session on(Connection connection) {
    return new Session(connection, traits);
  }

  void requireRoomFor(long bytes) {
    long maxPacket = traits.maxPacket();
    if (bytes + HEADROOM > maxPacket) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "the server's max_allowed_packet is %d bytes, and a 'max-response' of %d bytes needs %d. Raise the first, or lower the second."
              .formatted(maxPacket, bytes, bytes + HEADROOM));
    }
  }
}
