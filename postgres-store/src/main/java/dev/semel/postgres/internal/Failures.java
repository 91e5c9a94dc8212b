package dev.semel.postgres.internal;

import dev.semel.internal.transaction.SqlStates;
import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Reads the driver's exceptions. */
final class Failures {
  /** PgBouncer gives all its errors one state. */
  private static final Pattern POOLER_REFUSALS =
      Pattern.compile(
          "unsupported startup parameter|no such (database|user)|authentication failed");

  private Failures() {}

  /** With {@code sentBefore}, an earlier copy of the call may have been applied. */
  static StoreException of(SQLException failure, String server, boolean sentBefore) {
    String state = SqlStates.of(failure);
    String words =
        SqlStates.causes(failure)
            .filter(SQLException.class::isInstance)
            .reduce((outer, inner) -> inner)
            .flatMap(cause -> String.valueOf(cause.getMessage()).lines().findFirst())
            .orElse("");
    boolean noPassword = state.equals("08004") && words.contains("password");
    boolean poolerRefuses = state.equals("08P01") && POOLER_REFUSALS.matcher(words).find();
    StoreException.Kind kind;
    if (sentBefore) {
      kind = StoreException.Kind.UNSURE;
    } else if (noPassword || poolerRefuses || state.matches("28...|3D000|3F000|42...")) {
      kind = StoreException.Kind.MISCONFIGURED;
    } else {
      kind = state.equals("53100") ? StoreException.Kind.FULL : StoreException.Kind.REFUSED;
    }
    return new StoreException(kind, server + ": " + words, failure);
  }
}
