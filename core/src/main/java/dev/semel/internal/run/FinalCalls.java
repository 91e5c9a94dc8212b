package dev.semel.internal.run;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.NodeClock;
import dev.semel.internal.delivery.Backlog.FinalCall;
import dev.semel.internal.delivery.StoreCalls.Command;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.EntryCodec;
import dev.semel.internal.record.Result;
import dev.semel.internal.record.Resumption;
import dev.semel.internal.record.RunNote;
import dev.semel.internal.record.Signs;
import dev.semel.store.Lease;
import dev.semel.store.Listing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the store calls that end one owner's hold on a record. */
public record FinalCalls(NodeClock clock, EntryCodec codec, Lease lease) {
  /** Makes the record lapse and lists it, or parks a {@link HandOver}. */
  public FinalCall abandonment(Entry entry) {
    if (HandOver.isWaiting(entry)) {
      byte[] parked = codec.encode(lease.id(), HandOver.parked(entry));
      return new FinalCall("complete", store -> store.complete(lease, parked), parked.length, null);
    }
    byte[] data = codec.encode(lease.id(), entry);

    return new FinalCall(
        "abandon",
        store -> store.abandon(lease, data, Listings.of(entry)),
        data.length,
        withoutUnconfirmedStep(entry));
  }

  /** Stores the whole result where there is room, and else its summary. */
  public FinalCall completion(Entry entry, Result result) {
    Lease finished = keptFor(entry.unfinished().retention());
    // Steps are fenced, so a resumable run that has lost its record has repeated none.
    boolean alarming = entry.resumption() == null;
    return storing(
        entry.noted(null), result, alarming, data -> store -> store.complete(finished, data));
  }

  /** The same for an operator's result, whose note says how long it is kept. */
  public FinalCall resolution(Entry entry, Duration retention, byte[] result) {
    RunNote had = entry.note();
    RunNote note =
        had == null
            ? null
            : new RunNote(
                had.kind(),
                had.route(),
                had.startedAt(),
                had.traceId(),
                retention,
                false,
                null,
                null);
    Lease finished = keptFor(retention);
    return storing(
        entry.noted(note).signed(Signs.Kind.POINTERS, null),
        new Result(result, () -> result),
        false,
        data -> store -> store.complete(finished, data));
  }

  /** The same for a 5xx that leaves its run in doubt. The entry's note must have the error. */
  FinalCall completionInDoubt(Entry entry, Result result) {

    RunNote.StoredError error = requireNonNull(entry.error());

    Duration age = Duration.between(error.at(), clock.now());
    Lease inDoubt =
        keptFor(Collections.max(List.of(lease.retention().minus(age), Duration.ofMillis(1))));
    Listing listing = Listings.bodyOf(requireNonNull(entry.note()).startedAt(), error, clock.now());
    return storing(
        entry, result, true, data -> store -> store.completeInDoubt(inDoubt, data, listing));
  }

  private FinalCall storing(
      Entry entry, Result result, boolean alarming, Function<byte[], Command<Boolean>> write) {
    Supplier<FinalCall> summary =
        () -> {
          byte[] data =
              codec.encode(
                  lease.id(), entry.with(new Entry.Finished(result.summary().get(), false)));
          return new FinalCall("complete", write.apply(data), data.length, null, alarming);
        };
    byte[] whole = result.whole();
    if (whole == null) {
      return summary.get();
    }
    byte[] data = codec.encode(lease.id(), entry.with(new Entry.Finished(whole, true)));
    return new FinalCall("complete", write.apply(data), data.length, summary, alarming);
  }

  /**
   * A step's result may be what the store never has room for. That step is then run again, or in
   * doubt.
   */
  private @Nullable Supplier<FinalCall> withoutUnconfirmedStep(Entry entry) {
    Resumption all = entry.resumption();
    if (all == null || all.unconfirmed() == null) {
      return null;
    }
    return () ->
        abandonment(entry.noted(requireNonNull(entry.note()).with(all.withoutUnconfirmed())));
  }

  private Lease keptFor(Duration retention) {
    return new Lease(lease.id(), lease.owner(), lease.duration(), retention);
  }
}
