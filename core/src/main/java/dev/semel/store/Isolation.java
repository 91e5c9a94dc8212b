package dev.semel.store;

import java.sql.Connection;
import java.util.Locale;
import java.util.stream.Stream;

/** The values of the setting {@code isolation}, from the weakest to the strongest. */
public enum Isolation {
  /** Whatever the connection has. Spring uses the same number for that. */
  DEFAULT(-1),
  READ_COMMITTED(Connection.TRANSACTION_READ_COMMITTED),
  REPEATABLE_READ(Connection.TRANSACTION_REPEATABLE_READ),
  SERIALIZABLE(Connection.TRANSACTION_SERIALIZABLE);

  private final int level;

  Isolation(int level) {
    this.level = level;
  }

  public static Isolation named(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** PostgreSQL runs READ UNCOMMITTED as READ COMMITTED, so that is the weakest. */
  public static Isolation ofLevel(int level) {
    return Stream.of(values()).filter(each -> each.level >= level).findFirst().orElse(SERIALIZABLE);
  }

  /** As JDBC numbers it. */
  public int level() {
    return level;
  }

  /** As the setting spells it. */
  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
