package dev.semel.internal.transaction;

import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the SQLSTATE of a failure, however a framework has wrapped it. */
public final class SqlStates {
  /** A statement failed earlier, so the transaction can only roll back. */
  public static final String ABORTED = "25P02";

  /** The server ended the session, because its open transaction was idle for too long. */
  public static final String IDLE_TOO_LONG = "25P03";

  static final int MYSQL_LOCK_TIMEOUT = 1205;

  /**
   * MySQL's numbers for a row that has changed since the snapshot, a lock timeout and a deadlock.
   */
  private static final Set<Integer> MYSQL_CONFLICTS = Set.of(1020, MYSQL_LOCK_TIMEOUT, 1213);

  /** MariaDB's number for a session that was killed, and MySQL's for one that was idle too long. */
  private static final Set<Integer> MYSQL_DISCONNECTS = Set.of(1927, 4031);

  private static final int MYSQL_NO_SUCH_SAVEPOINT = 1305;

  private SqlStates() {}

  /** The first state among the failure and its causes, or an empty text. */
  public static String of(Throwable failure) {
    return causes(failure)
        .map(cause -> cause instanceof SQLException sql ? sql.getSQLState() : null)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("");
  }

  /**
   * The server's own number for the failure that {@link #of} reads, or 0. MySQL gives most of its
   * errors the general state HY000, and its two drivers do not agree on the rest.
   */
  public static int numberOf(Throwable failure) {
    return causes(failure)
        .filter(cause -> cause instanceof SQLException sql && sql.getSQLState() != null)
        .findFirst()
        .map(cause -> ((SQLException) cause).getErrorCode())
        .orElse(0);
  }

  /**
   * A serialization failure, a deadlock or MySQL's lock timeout, which another try may not meet.
   */
  public static boolean isConflict(Throwable failure) {
    return of(failure).matches("40001|40P01") || isMySqlError(failure, MYSQL_CONFLICTS);
  }

  /**
   * Whether the server has refused a transaction for what it did: a conflict, a bad value, a broken
   * constraint, a missing right or lock, or a trigger's error. Drivers have states of their own for
   * a reply that was lost, so no other state shows that a commit has failed.
   */
  public static boolean isRefusal(Throwable failure) {
    return isConflict(failure) || of(failure).matches("(22|23|42|44|55|P0)...|25000|25006|25P02");
  }

  /** The server has answered that it will not write, and has not merely waited for a lock. */
  public static boolean isWriteRefused(Throwable failure) {
    return !of(failure).matches("|55P03|57014|70100|HYT00")
        && !isDisconnect(failure)
        && !isConflict(failure);
  }

  /**
   * The connection broke, or the server ended the session. MariaDB's driver says 25S03 if it has
   * connected again and the transaction is gone.
   */
  public static boolean isDisconnect(Throwable failure) {
    return of(failure).matches("08...|57P0.|25P0[34]|25S03|40003")
        || isMySqlError(failure, MYSQL_DISCONNECTS);
  }

  /** On MySQL, this is how a transaction shows that it is not the one that set a savepoint. */
  public static boolean isMissingSavepoint(Throwable failure) {
    return numberOf(failure) == MYSQL_NO_SUCH_SAVEPOINT;
  }

  /** The state keeps another database's numbers apart. */
  private static boolean isMySqlError(Throwable failure, Set<Integer> numbers) {
    return of(failure).matches("HY000|70100") && numbers.contains(numberOf(failure));
  }

  /** The failure itself, and then its causes. */
  public static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
  }
}
