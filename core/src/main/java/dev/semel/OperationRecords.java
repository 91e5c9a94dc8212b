package dev.semel;

import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The records of one operation, by their references. An unsettled record that names another
 * operation or a route counts as absent. One of format 1 names nothing, and is listed for every
 * operation. Semel implements this, and may add methods.
 *
 * @param <T> the type of the result
 */
public interface OperationRecords<T> extends RecordAccess {
  /** The reference of a key. */
  String reference(String key);

  /**
   * Gives a lost run the result that its duplicates will get. False unless its outcome is unknown.
   */
  boolean resolve(String reference, @Nullable T result);

  @Override
  OperationRecords<T> by(String who);

  @Override
  OperationRecords<T> asSeen(String version);

  @Override
  OperationRecords<T> onRefusal(Consumer<String> reason);

  /** The result that an operator has given a record, as JSON. Empty if it has no such result. */
  Optional<String> resolution(String reference);
}
