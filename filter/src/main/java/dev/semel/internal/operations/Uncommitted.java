package dev.semel.internal.operations;

import dev.semel.Decision;
import dev.semel.internal.engine.Call;
import dev.semel.internal.engine.Result;
import dev.semel.internal.engine.Run;
import dev.semel.internal.engine.Verdict;
import dev.semel.internal.record.Loss;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The runs whose work has returned inside a caller's transaction. Its writes may be part of that,
 * so a run is not done until the commit. A duplicate in the same transaction shares its fate, and
 * so may have its result at once.
 */
final class Uncommitted {
  private final Map<RecordId, Waiting> waiting = new ConcurrentHashMap<>();

  /** Completes a run when the caller's transaction has committed, or now if there is none. */
  void complete(Transactions transactions, Call call, Run run, Result result) {
    var end = new Waiting(call, run, result);
    if (transactions.afterCallersTransaction(end)) {
      waiting.put(call.id(), end);
    } else {
      run.complete(result);
    }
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
    private final Run run;
    private final Result result;

    Waiting(Call call, Run run, Result result) {
      this.call = call;
      this.run = run;
      this.result = result;
    }

    @Override
    public void accept(Boolean committed) {
      waiting.remove(call.id(), this);
      if (committed) {
        run.complete(result);
      } else {
        run.abandon(Loss.ROLLED_BACK);
      }
    }
  }
}
