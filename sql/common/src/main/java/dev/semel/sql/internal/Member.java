package dev.semel.sql.internal;

import dev.semel.store.Lease;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A claim or a completion, which may share a {@link Batch} with others. */
public final class Member<T> {
  final Answer<T> answer;
  final Workers.SqlCall<T> alone;
  private final Lease lease;
  private final byte[] data;
  private @Nullable T result;
  private boolean inDoubt;
  private List<Member<T>> copies = List.of();

  Member(Lease lease, byte[] data, Workers.SqlCall<T> alone, Answer<T> answer) {
    this.lease = lease;
    this.data = data;
    this.alone = alone;
    this.answer = answer;
  }

  public Lease lease() {
    return lease;
  }

  public byte[] data() {
    return data;
  }

  /** Gives the result, once it is committed. A member that gets none is sent again by itself. */
  public void settle(T committed) {
    result = committed;
  }

  /**
   * The batch may have made this member's write, so no later failure shows that it was not made.
   */
  public void doubt() {
    inDoubt = true;
  }

  /** These members get this one's result. If it has none, each takes its own turn. */
  void shareWith(List<Member<T>> others) {
    copies = others;
  }

  void runAlone(Connection connection) throws SQLException {
    result = alone.on(connection);
  }

  /** False if there is no result to give. */
  boolean deliver() {
    if (result == null) {
      return false;
    }
    for (Member<T> copy : copies) {
      copy.answer.complete(result);
    }
    answer.complete(result);
    return true;
  }

  void fail(Throwable failure) {
    answer.fail(
        inDoubt && failure instanceof StoreException known
            ? new StoreException(
                StoreException.Kind.UNSURE, String.valueOf(known.getMessage()), known)
            : failure);
  }
}
