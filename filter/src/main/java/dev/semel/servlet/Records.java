package dev.semel.servlet;

import dev.semel.RecordStatus;
import dev.semel.internal.engine.Operator;
import dev.semel.store.StoreException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The calls for an engineer on call, who starts from the {@code reference} in a customer's error or
 * from a caller and a key. Each change is logged.
 *
 * <p>Calls throw {@link StoreException} if the store fails or the record cannot be read, and {@link
 * IllegalArgumentException} for text that is not a reference.
 */
public final class Records {
  private final Operator operator;
  private final String namespace;

  Records(Operator operator, String namespace) {
    this.operator = operator;
    this.namespace = namespace;
  }

  /** The reference of a key that a caller sent in the header. */
  public String reference(Caller caller, String key) {
    return caller.recordOf(namespace, Key.ofHeader(key)).reference();
  }

  /**
   * The reference of the {@code key-fields} that a caller sent to a path, context path included.
   */
  public String reference(Caller caller, String method, String path, List<String> fieldValues) {
    return caller
        .recordOf(namespace, Key.ofFields(method.toUpperCase(Locale.ROOT), path, fieldValues))
        .reference();
  }

  /** Where a record stands. Empty if there is none. */
  public Optional<RecordStatus> find(String reference) {
    return operator.find(reference);
  }

  /** Gives a lost run the reply that its retries will get. False unless its outcome is unknown. */
  public boolean resolve(String reference, Reply reply) {
    return operator.resolve(reference, ResponseCodec.encode(reply.stored()));
  }

  /** Frees a key, so that its next request runs. False if there is no record, or it is running. */
  public boolean forget(String reference) {
    return operator.forget(reference);
  }
}
