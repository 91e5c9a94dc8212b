package dev.semel.servlet;

import dev.semel.RecordAccess;
import dev.semel.RecordStatus;
import dev.semel.store.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The calls for an engineer on call, who starts from the {@code reference} in a customer's error or
 * from a caller and a key. Each change is logged with who made it. Semel implements this, and may
 * add methods.
 *
 * <p>Calls throw {@link StoreException} if the store fails or the record cannot be read, and {@link
 * IllegalArgumentException} for text that is not a reference.
 */
public interface Records extends RecordAccess {
  /** The reference of a key that a caller sent in the header. */
  String reference(Caller caller, String key);

  /** The same on a route that has a {@code key-space}. */
  String reference(Caller caller, String keySpace, String key);

  /**
   * The reference of the {@code key-fields} that a caller sent to a path, context path included.
   */
  String reference(Caller caller, String method, String path, List<String> fieldValues);

  @Override
  Optional<RecordStatus> find(String reference);

  /**
   * Gives a lost run the reply that its retries will get. False unless its outcome is unknown.
   *
   * @throws IllegalArgumentException if the reply is malformed, as when its body is not the JSON
   *     that its type says
   */
  boolean resolve(String reference, Reply reply);

  @Override
  boolean forget(String reference);

  @Override
  Records by(String who);

  @Override
  Records asSeen(String version);

  @Override
  Records onRefusal(Consumer<String> reason);

  /**
   * The reply that an operator has given a record, and that its retries get. Empty if it has no
   * such reply.
   */
  Optional<Reply> resolution(String reference);
}
