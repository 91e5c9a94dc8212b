package dev.semel.internal.operations;

import static java.util.concurrent.CompletableFuture.completedStage;

import dev.semel.Decision;
import dev.semel.internal.record.Loss;
import dev.semel.internal.record.Result;
import dev.semel.internal.run.Call;
import dev.semel.internal.run.CurrentAttempt;
import dev.semel.internal.run.Run;
import dev.semel.internal.run.RunEnds;
import dev.semel.internal.run.Verdict;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.RecordId;
import java.util.Map;
import java.util.concurrent.CompletionStage;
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

  /**
   * Ends that complete a run when the caller's transaction has committed, or at once if there is
   * none.
   */
  RunEnds endsOf(Transactions transactions, Call call) {
    return new RunEnds.Blocking() {
      @Override
      public CompletionStage<Boolean> complete(Run run, Result result) {
        var attempt = (CurrentAttempt) run.attempt();
        var end = new Waiting(call, run, result);
        boolean storesNothing = attempt.isReleased() || attempt.isDeclaredUnknown();
        if (attempt.isTransactional()
            || storesNothing
            || !transactions.afterCallersTransaction(end)) {
          return super.complete(run, result);
        }
        waiting.put(call.id(), end);
        return completedStage(false);
      }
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
