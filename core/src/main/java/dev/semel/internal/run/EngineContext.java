package dev.semel.internal.run;

import dev.semel.internal.NodeClock;
import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.Owners;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.delivery.Ticker;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.TransactionalStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the classes of one engine share.
 *
 * @param database null for a store that is not a SQL database
 */
public record EngineContext(
    StoreCalls store,
    @Nullable TransactionalStore database,
    Transactions transactions,
    EntryCodec codec,
    Ticker ticker,
    Backlog backlog,
    Events events,
    Doubts doubts,
    ResumableRuns resumable,
    Extensions extensions,
    Owners owners) {

  public Lease newLease(RecordId id, Duration duration, Duration retention) {
    return new Lease(id, owners.next(), duration, retention);
  }

  /** A lease under which a run that is lost stays for {@code unsettled-retention}. */
  Lease newLease(Call call) {
    return newLease(call.id(), call.policy().lease(), call.policy().unsettledRetention());
  }

  /**
   * Whether this node is still renewing a record's lease or sending its end, or its run goes on.
   */
  public boolean isAtWorkOn(RecordId id, StoredRecord found) {
    return ticker.has(found.owner()) || ticker.isRunning(id);
  }

  public FinalCalls finalCalls(Lease lease) {
    return new FinalCalls(clock(), codec, lease);
  }

  public NodeClock clock() {
    return store.clock();
  }
}
