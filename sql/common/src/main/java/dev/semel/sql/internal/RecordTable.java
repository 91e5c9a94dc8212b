package dev.semel.sql.internal;

import dev.semel.store.StoreException;
import java.sql.SQLException;
import java.sql.Statement;

/** A dialect's steps in setting up the table {@code semel_record}. They run in one transaction. */
public interface RecordTable {
  /** The resource, in the dialect's jar, whose SQL creates the table. */
  String script();

  /** Where the server looks for the table, to finish "the table is not ...". */
  String expectedPlace();

  /** Makes nodes that start together take turns, until the transaction ends. */
  void lock(Statement statement) throws SQLException;

  boolean exists(Statement statement) throws SQLException;

  /** Runs the text of a script, which may have several statements. */
  default void run(Statement statement, String script) throws SQLException {
    statement.execute(script);
  }

  /** Whether the script failed because this user may not create the table. */
  boolean isCreateDenied(SQLException failure);

  /**
   * Throws {@link StoreException.Kind#MISCONFIGURED}, with the cure, if the table will not do. It
   * applies later migrations where it may.
   */
  void verify(Statement statement) throws SQLException;
}
