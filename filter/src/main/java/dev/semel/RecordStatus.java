package dev.semel;

import dev.semel.store.StoredRecord;
import java.util.Optional;

/**
 * What an operator may know of a record. It never holds the stored result. Semel implements this,
 * and may add methods.
 */
public interface RecordStatus {
  /** Names the record. */
  String reference();

  /** Where it stands. A lapsed record is answered with {@code outcome-unknown}. */
  StoredRecord.State state();

  /** The {@linkplain Attempt#derivedKey key} under which other services know the run. */
  String derivedKey();

  /** Why the outcome is unknown, in words, if the record is lapsed. */
  Optional<String> cause();
}
