package dev.semel.mysql.internal;

import dev.semel.store.StoreException;
import java.sql.Connection;

/** What the first contact has shown of the server. */
final class Server {
  /** For what a record has besides the body of its response. */
  private static final long HEADROOM = 64 << 10;

  private volatile long maxPacket = Integer.MAX_VALUE;
  private volatile boolean checksSnapshots;

  /**
   * @param checksSnapshots whether it has MariaDB's {@code innodb_snapshot_isolation}, on or off
   */
  void learn(long maxPacket, boolean checksSnapshots) {
    this.maxPacket = maxPacket;
    this.checksSnapshots = checksSnapshots;
  }

  Session on(Connection connection) {
    return new Session(connection, maxPacket, checksSnapshots);
  }

  void requireRoomFor(long bytes) {
    if (bytes + HEADROOM > maxPacket) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "the server's max_allowed_packet is %d bytes, and a 'max-response' of %d bytes needs %d. Raise the first, or lower the second."
              .formatted(maxPacket, bytes, bytes + HEADROOM));
    }
  }
}
