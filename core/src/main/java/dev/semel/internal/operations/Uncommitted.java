package dev.semel.internal.operations;

import dev.semel.Decision;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The runs whose work has returned inside a caller's transaction. A duplicate in the same
 * transaction shares their fate, and so may have the result at once.
 */
final class Uncommitted {
  private final Map<RecordId, Waiting> waiting = new ConcurrentHashMap<>();

  /** The commit of the transaction that this thread is in. */
  CallersCommit commitOf(Transactions transactions, Call call) {
    return (result, end) -> {
      var run = new Waiting(call, result, end);
      boolean waits = transactions.afterCallersTransaction(run);
      if (waits) {
        waiting.put(call.id(), run);
      }
      return waits;
    };
  }

  /** The answer to a call whose first run waits for this thread's transaction, or null. */
  @Nullable Verdict verdict(Transactions transactions, Call call) {
    Waiting first = waiting.get(call.id());
    if (first == null || !transactions.awaitsCallersTransaction(first)) {
      return null;
    }
    if (!call.fingerprint().matches(first.call.fingerprint())) {
      return new Verdict.Refuse(Decision.KEY_REUSED);
    }
    byte[] whole = first.result.whole();
    return whole != null ? new Verdict.Replay(whole) : new Verdict.NotStored(new byte[0]);
  }

  private final class Waiting implements Consumer<Boolean> {
    private final Call call;
    private final Result result;
    private final Function<Boolean, CompletableFuture<?>> end;

    Waiting(Call call, Result result, Function<Boolean, CompletableFuture<?>> end) {
      this.call = call;
      this.result = result;
      this.end = end;
    }

    @Override
    public void accept(Boolean committed) {
      waiting.remove(call.id(), this);
      var unused = end.apply(committed);
    }
  }
}
