package dev.semel.spring.internal.jdbc;

import dev.semel.spring.internal.Stack;
import java.util.List;

/** Adds the application's database and transactions. */
final class JdbcStack implements Stack {
  @Override
  public List<Class<?>> configurations() {
    return List.of(JdbcConfiguration.class, TransactionWatching.class);
  }
}
