package dev.semel.internal.engine;

import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.Owners;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.delivery.Ticker;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.recovery.RunIndex;
import dev.semel.internal.transaction.TransactionalStore;
import dev.semel.internal.transaction.Transactions;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the classes of one engine share.
 *
 * @param index null for a store that has none
 * @param database null for a store that is not a SQL database
 */
record EngineContext(
    StoreCalls store,
    @Nullable RunIndex index,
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

  Lease newLease(RecordId id, Duration duration, Duration retention) {
    return new Lease(id, owners.next(), duration, retention);
  }

  /** A lease under which a run that is lost stays for {@code unsettled-retention}. */
  Lease newLease(Call call) {
    return newLease(call.id(), call.policy().lease(), call.policy().unsettledRetention());
  }

  /** Throws a {@link StoreException} that says what the store lacks, if it has no index. */
  RunIndex requireIndex() {
    if (index == null) {
      throw new StoreException(StoreException.Kind.MISCONFIGURED, lackOfIndex());
    }
    return index;
  }

  String lackOfIndex() {
    return store
        + " implements only dev.semel.store.Store, which cannot list unsettled runs, change a"
        + " completed record or keep steps. For those, use one of Semel's own stores, and do not"
        + " wrap it.";
  }

  /** Whether a record has the fingerprint of a call that may share its name with other callers. */
  boolean belongsTo(Call call, StoredRecord found) {
    return call.fingerprint().matches(codec.decode(found.data()).fingerprint());
  }

  /**
   * Whether this node is still renewing a record's lease or sending its end, or its run goes on.
   */
  boolean isAtWorkOn(RecordId id, StoredRecord found) {
    return ticker.has(found.owner()) || ticker.isRunning(id);
  }

  FinalCalls finalCalls(Lease lease) {
    return new FinalCalls(index, codec, lease);
  }
}
