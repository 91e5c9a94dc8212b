package dev.semel.internal.engine;

import dev.semel.RecordStatus;
import dev.semel.internal.record.Entry;
import dev.semel.internal.record.Keys;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds, resolves and forgets records by hand. Each change is logged. */
public final class Operator {
  private static final Logger log = LoggerFactory.getLogger(Operator.class);
  private static final Pattern REFERENCE = Pattern.compile("[\\w-]{43}");

  private final EngineContext context;
  private final String namespace;
  private final Duration leaseDuration;

  private record Status(
      String reference, StoredRecord.State state, String derivedKey, Optional<String> cause)
      implements RecordStatus {}

  Operator(EngineContext context, String namespace, Duration leaseDuration) {
    this.context = context;
    this.namespace = namespace;
    this.leaseDuration = leaseDuration;
  }

  public Optional<RecordStatus> find(String reference) {
    RecordId id = id(reference);
    return read(id)
        .map(
            found -> {
              Entry entry = context.codec().decode(found.data());
              Optional<String> cause =
                  found.state() == StoredRecord.State.LAPSED
                      ? Optional.of(entry.unfinished().loss().words())
                      : Optional.empty();
              return new Status(
                  id.reference(), found.state(), Keys.derived(id, entry.nonce()), cause);
            });
  }

  /** Completes a lapsed record. False if the record is in any other state. */
  public boolean resolve(String reference, byte[] result) {
    RecordId id = id(reference);
    StoredRecord found = read(id).orElse(null);
    if (found == null || found.state() != StoredRecord.State.LAPSED || isLiveHere(found)) {
      return false;
    }
    Entry entry = context.codec().decode(found.data());
    Lease lease = context.newLease(id, leaseDuration, entry.unfinished().retention());
    byte[] data = context.codec().encode(id, entry.with(new Entry.Finished(result, true)));
    try {
      boolean resolved =
          context.store().await("take-over", s -> s.takeOver(lease, found.owner(), found.data()))
              && context.store().await("complete", s -> s.complete(lease, data));
      return logged("resolved", id, resolved);
    } catch (StoreException e) {
      context.backlog().add(lease, context.abandonment(lease, entry));
      throw unsure("resolve", id, e);
    }
  }

  /** Removes a lapsed or completed record. False if there is none, or it is running. */
  public boolean forget(String reference) {
    RecordId id = id(reference);
    StoredRecord found = read(id).orElse(null);
    if (found == null || isLiveHere(found)) {
      return false;
    }
    try {
      return logged(
          "forgot", id, context.store().await("forget", s -> s.forget(id, found.owner())));
    } catch (StoreException e) {
      throw unsure("forget", id, e);
    }
  }

  private boolean isLiveHere(StoredRecord found) {
    return found.state() != StoredRecord.State.COMPLETED && context.ticker().has(found.owner());
  }

  private Optional<StoredRecord> read(RecordId id) {
    return context.store().await("find", store -> store.find(id));
  }

  private RecordId id(String reference) {
    if (!REFERENCE.matcher(reference.strip()).matches()) {
      throw new IllegalArgumentException("A reference is 43 letters, digits, '-' and '_'");
    }
    return new RecordId(namespace, reference.strip());
  }

  private static boolean logged(String change, RecordId id, boolean made) {
    if (made) {
      log.warn("An operator {} the record with reference {}", change, id.reference());
    }
    return made;
  }

  private static StoreException unsure(String change, RecordId id, StoreException failure) {
    log.warn(
        "An operator tried to {} the record with reference {}, which may have taken effect",
        change,
        id.reference());
    return failure;
  }
}
