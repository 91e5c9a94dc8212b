package dev.semel.postgres.internal;

/**
 * How a step's transaction and the end of its owner's hold exclude each other.
 *
 * <p>The step reads its record {@code for key share}. A renewal neither waits for that lock nor
 * makes it fail, even above READ COMMITTED. Whatever ends the hold first locks the row {@code for
 * update}, which marks its change as one that such a read must notice.
 *
 * <p>A frozen owner may keep its lock for a whole lease, so no worker waits for it. It waits for
 * other writers, with a weaker lock, and then tries the strong one once.
 */
final class Fence {
  /** Ends a step's read of its record. */
  static final String STEP_LOCK = " for key share";

  private Fence() {}

  /**
   * Adds two statements with results, of which the second has a row if the record was changed. It
   * is not changed while a step's transaction is about to commit.
   *
   * @param change an update or delete of {@code semel_record}, up to its {@code where}
   * @param row the condition that picks the row
   */
  static Statements orSkip(
      Statements sql, String change, Object[] changeValues, String row, Object... rowValues) {
    return add(sql, "skip locked", change, changeValues, row, rowValues);
  }

  /** The same for a call that must fail then, so that it is made again. */
  static Statements orFail(
      Statements sql, String change, Object[] changeValues, String row, Object... rowValues) {
    return add(sql, "nowait", change, changeValues, row, rowValues);
  }

  private static Statements add(
      Statements sql,
      String ifLocked,
      String change,
      Object[] changeValues,
      String row,
      Object[] rowValues) {
    String select = "select from semel_record where " + row;
    return sql.add(select + " for no key update", rowValues)
        .add(change, changeValues)
        .append(" where " + row, rowValues)
        .append(" and exists (" + select + " for update " + ifLocked + ") returning 1", rowValues);
  }
}
