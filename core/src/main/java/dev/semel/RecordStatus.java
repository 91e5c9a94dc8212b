package dev.semel;

import dev.semel.store.StoredRecord;
import java.time.Instant;
import java.util.List;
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

  /**
   * Why the outcome is unknown, in words, if the record is lapsed or its stored 5xx is in doubt.
   */
  Optional<String> cause();

  /**
   * The route's pattern or the operation's name. This, the start time and the trace id are kept
   * only until a run is settled, and a record of format 1 has none.
   */
  Optional<String> route();

  /**
   * A request's method and path, such as {@code POST /orders/{id}/pay}, with no query and no ids.
   */
  Optional<String> endpoint();

  /** Changes whenever the record does. See {@link RecordAccess#asSeen}. */
  String version();

  /**
   * Whether the record is completed, and has a whole response or result: one that is not erased or
   * too large.
   */
  boolean hasResult();

  /** Whether an operator has given the record its result, which may then be corrected. */
  boolean isResolved();

  /** The step at which the last try of a resumable run failed. */
  Optional<String> failedStep();

  /** The class of the exception with which that try failed. */
  Optional<String> exception();

  /** How often nodes have resumed the run by themselves. */
  int tries();

  /** When a node will next resume the run. */
  Optional<Instant> nextTry();

  /** Whether the run is known to be an operation's, and not a request's. */
  boolean isOperation();

  /** When the run first began, by its node's clock. */
  Optional<Instant> startedAt();

  /** The trace of the run that was lost. */
  Optional<String> traceId();

  /** Whether the run was claimed under {@code unknown-outcome=resume}, and is not finished. */
  boolean isResumable();

  /** Whether a node will resume the run by itself. If not, it waits for a retry or an operator. */
  boolean resumesByItself();

  /** The steps of a resumable run that are done or in doubt, in the order in which they began. */
  List<StepStatus> steps();
}
