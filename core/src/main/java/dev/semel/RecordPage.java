package dev.semel;

import java.util.List;
import java.util.Optional;

/** One page of the unsettled runs. Semel implements this, and may add methods. */
public interface RecordPage {
  /** The runs, oldest first. */
  List<RecordStatus> records();

  /** What to pass as {@code after} for the next page. Empty on the last one. */
  Optional<String> next();
}
