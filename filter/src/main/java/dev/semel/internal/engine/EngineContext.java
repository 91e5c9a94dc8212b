package dev.semel.internal.engine;

import dev.semel.internal.delivery.Backlog;
import dev.semel.internal.delivery.Events;
import dev.semel.internal.delivery.Owners;
import dev.semel.internal.delivery.StoreCalls;
import dev.semel.internal.delivery.Ticker;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.EntryCodec;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the classes of one engine share. */
record EngineContext(
    StoreCalls store,
    EntryCodec codec,
    Ticker ticker,
    Backlog backlog,
    Events events,
    Owners owners) {

  Lease newLease(RecordId id, Duration duration, Duration retention) {
    return new Lease(id, owners.next(), duration, retention);
  }

  /** Whether a record has the fingerprint of a call that may share its name with other callers. */
  boolean belongsTo(Call call, StoredRecord found) {
    return call.fingerprint().matches(codec.decode(found.data()).fingerprint());
  }

  Backlog.FinalCall abandonment(Lease lease, Entry entry) {
    byte[] data = codec.encode(lease.id(), entry);
    return new Backlog.FinalCall("abandon", s -> s.abandon(lease, data), data.length, null);
  }

  /** Stores the whole result where there is room, and else its summary. */
  Backlog.FinalCall completion(Lease lease, Entry entry, Result result) {
    Supplier<Backlog.FinalCall> summary =
        () ->
            completion(
                lease,
                entry.with(new Entry.Finished(result.summary().get(), false)),
                (Supplier<Backlog.FinalCall>) null);
    byte[] whole = result.whole();
    return whole == null
        ? summary.get()
        : completion(lease, entry.with(new Entry.Finished(whole, true)), summary);
  }

  private Backlog.FinalCall completion(
      Lease lease, Entry entry, @Nullable Supplier<Backlog.FinalCall> smaller) {
    byte[] data = codec.encode(lease.id(), entry);
    return new Backlog.FinalCall("complete", s -> s.complete(lease, data), data.length, smaller);
  }
}
