package dev.semel.internal.transaction;

import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads the SQLSTATE of a failure, however a framework has wrapped it. */
public final class SqlStates {
  /** A statement failed earlier, so the transaction can only roll back. */
  public static final String ABORTED = "25P02";

  /** The server ended the session, because its open transaction was idle for too long. */
  public static final String IDLE_TOO_LONG = "25P03";

  private SqlStates() {}

  /** The first state among the failure and its causes, or an empty text. */
  public static String of(Throwable failure) {
    return causes(failure)
        .map(cause -> cause instanceof SQLException sql ? sql.getSQLState() : null)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("");
  }

  /** A serialization failure or a deadlock, which another try may not meet. */
  public static boolean isConflict(Throwable failure) {
    return of(failure).matches("40001|40P01");
  }

  /** The connection broke, or the server ended the session. */
  public static boolean isDisconnect(Throwable failure) {
    return of(failure).matches("08...|57P0.|25P0[34]|40003");
  }

  /** The failure itself, and then its causes. */
  public static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(16);
  }
}
