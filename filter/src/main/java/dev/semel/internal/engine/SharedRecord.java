package dev.semel.internal.engine;

import dev.semel.Decision;
import dev.semel.store.RecordId;
import org.jspecify.annotations.Nullable;

/**
 * Claims a record whose name several callers have in common. It goes to the first of them, whose
 * fingerprint says who that is, and each of the others uses a fallback record of their own. Nodes
 * that know only the shared name thus still meet the duplicates of a caller who is alone.
 *
 * <p>A caller must never hold both records. So whoever wins one looks at the other, and gives way
 * if it is theirs. Of two duplicates that race, at least one sees the other.
 */
final class SharedRecord {
  private final EngineContext parts;
  private final Call shared;
  private final Call own;
  private final @Nullable Inquiry inquiry;

  SharedRecord(EngineContext parts, Call call, RecordId fallback, @Nullable Inquiry inquiry) {
    this.parts = parts;
    this.inquiry = inquiry;
    shared = call;
    own = call.named(fallback);
  }

  /** Throws {@link StoreException} if the store fails before anything is known of the key. */
  Verdict claim() {
    Verdict first = new Claim(parts, shared, inquiry).make();
    if (first.decision() != Decision.KEY_REUSED && !givesWay(first, own)) {
      return first;
    }
    Verdict second = new Claim(parts, own, inquiry).make();
    return givesWay(second, shared) ? new Verdict.Refuse(Decision.IN_PROGRESS) : second;
  }

  /** Frees a record that was just won, if the caller has the other one. */
  private boolean givesWay(Verdict verdict, Call other) {
    if (!(verdict instanceof Verdict.Proceed won) || won.run().attempt().followsLostRun()) {
      return false;
    }
    boolean keeps = false;
    try {
      keeps =
          parts
              .store()
              .await("find", store -> store.find(other.id()))
              .filter(
                  found ->
                      other.fingerprint().matches(parts.codec().decode(found.data()).fingerprint()))
              .isEmpty();
      return !keeps;
    } finally {
      if (!keeps) {
        won.run().release();
      }
    }
  }
}
