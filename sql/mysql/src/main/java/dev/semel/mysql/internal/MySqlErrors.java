package dev.semel.mysql.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** What the errors of MySQL, MariaDB and their drivers mean. */
final class MySqlErrors {
  private static final int OPTION_PREVENTS_STATEMENT = 1290;
  private static final int PACKET_TOO_LARGE = 1153;

  /** The server, a table or the transaction is read-only. */
  private static final Set<Integer> READ_ONLY =
      Set.of(OPTION_PREVENTS_STATEMENT, 1036, 1792, 1836, 1874);

  /** A wait for a lock has timed out, or MySQL's {@code nowait} has met one. */
  private static final Set<Integer> LOCKED = Set.of(1205, 3572);

  /** The disk or the table is full. */
  private static final Set<Integer> FULL = Set.of(PACKET_TOO_LARGE, 1021, 1114);

  /** The user lacks a right on the database or on a table. */
  private static final Set<Integer> DENIED = Set.of(1044, 1142);

  /** The user's limit on connections or queries, whose state is that of a missing right. */
  private static final Set<Integer> USER_LIMITS = Set.of(1203, 1226);

  /** The drivers report these like a server that is down. */
  private static final Pattern WRONG_OPTIONS =
      Pattern.compile(
          "Public Key Retrieval|RSA public key|ssl not enabled|not provided by server|is not"
              + " allowed to connect|secure transport|insecure transport");

  private MySqlErrors() {}

  static SQLException readOnly() {
    return new SQLException(
        "The server is read-only, or a replica. Connect to the primary.",
        "HY000",
        OPTION_PREVENTS_STATEMENT);
  }

  static SQLException tooLarge(int bytes, long maxPacket) {
    return new SQLException(
        "A record of " + bytes + " bytes does not fit in a max_allowed_packet of " + maxPacket,
        "22001",
        PACKET_TOO_LARGE);
  }

  static boolean isReadOnly(SQLException failure) {
    return READ_ONLY.contains(SqlStates.numberOf(failure));
  }

  static boolean isLockTimeout(SQLException failure) {
    return LOCKED.contains(SqlStates.numberOf(failure));
  }

  static boolean isDenied(SQLException failure) {
    return DENIED.contains(SqlStates.numberOf(failure));
  }

  static StoreException.Kind kindOf(SQLException failure, String message) {
    int number = SqlStates.numberOf(failure);
    if (FULL.contains(number) || message.contains("max_allowed_packet")) {
      return StoreException.Kind.FULL;
    }
    boolean wrong =
        SqlStates.of(failure).matches("28...|3D000|42...|S1009|01S00")
            || WRONG_OPTIONS.matcher(message).find();
    return wrong && !USER_LIMITS.contains(number)
        ? StoreException.Kind.MISCONFIGURED
        : StoreException.Kind.REFUSED;
  }
}
