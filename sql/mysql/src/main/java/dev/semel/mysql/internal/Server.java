package dev.semel.mysql.internal;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.transaction.DriverUrls;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the first contact has shown of the server. */
final class Server {
  /** For what a record has besides the body of its response. */
  private static final long HEADROOM = 64 << 10;

  /**
   * @param checksSnapshots whether MariaDB's {@code innodb_snapshot_isolation} is on
   * @param takesBlocks whether it runs {@code begin not atomic ... end}, as MariaDB does
   * @param withoutRollback some of the tables of the database that are not InnoDB
   */
  record Traits(
      long maxPacket, boolean checksSnapshots, boolean takesBlocks, List<String> withoutRollback) {}

  /** The address of the store's own connections, and the database that holds their tables. */
  private record Home(String address, String database) {}

  private volatile Traits traits = new Traits(Integer.MAX_VALUE, false, false, List.of());
  private volatile @Nullable Home home;

  void learn(Traits found, Connection own) throws SQLException {
    traits = found;
    home = new Home(DriverUrls.addressOf(own), Session.currentDatabase(own));
  }

  /** For a connection of the store's own. */
  Session on(Connection connection) {
    return new Session(connection, traits, null);
  }

  /**
   * For a connection of the application's, which may switch databases at any time, and go back to
   * its pool that way. One that a routing data source has opened elsewhere has its own tables.
   */
  Session onApplications(Connection connection) throws SQLException {
    Home known = home;
    boolean isHome = known != null && known.address().equals(DriverUrls.addressOf(connection));
    return new Session(
        connection,
        traits,
        isHome ? requireNonNull(known).database() : Session.currentDatabase(connection));
  }

  /**
   * A crash or a deadlock takes the record away and leaves a write to such a table, which the retry
   * repeats. A trigger or a procedure can make that write unseen, so no such table may be there.
   */
  void requireRollback() {
    List<String> tables = traits.withoutRollback();
    if (!tables.isEmpty()) {
      throw new StoreException(
          StoreException.Kind.MISCONFIGURED,
          "a rollback does not undo a write to a table that is not InnoDB, so a retry would repeat"
              + " it. Run this, and start again: "
              + tables.stream()
                  .map(table -> "alter table " + table + " engine = InnoDB")
                  .collect(Collectors.joining("; ")));
    }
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
