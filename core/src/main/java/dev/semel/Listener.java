package dev.semel;

import dev.semel.store.LostRecords;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hears of each decision and each store call, for logs and metrics. It is called on request and I/O
 * threads, so it must be quick. An exception from it is logged and changes nothing.
 *
 * <p>A {@code route} is a configured pattern, never a client's text. An {@code operation} is the
 * name of a {@link Store} method in lower case, such as {@code claim} or {@code take-over}, or
 * {@code check} for the call at start-up. Steps and operators add {@code step}, {@code steps},
 * {@code list}, {@code count}, {@code enlist} and {@code rewrite}. Sweeps are not reported.
 */
public interface Listener {
  /**
   * A request was run, replayed or refused, or its run was rolled back. It has no reference if it
   * had no usable key.
   */
  default void decided(Decision decision, String route, @Nullable String reference) {}

  /** The run that followed a {@link Decision#RUN} has ended, in whatever way. */
  default void runEnded(String route, String reference) {}

  /** The store answered a call. */
  default void storeAnswered(String operation, Duration took) {}

  /** A store call failed or timed out. Each try of a background completion counts. */
  default void storeFailed(String operation, StoreException failure) {}

  /** The store has come back without records that it had, so their keys may run again. */
  default void recordsLost(LostRecords span) {}

  /**
   * A run has become unsettled: it was lost, or ended in doubt. One node hears of it, which for a
   * lost run is the first to notice. The status has no steps.
   */
  default void runUnsettled(RecordStatus run) {}

  /**
   * The unsettled runs of all nodes were counted, as they are every few seconds while the store
   * can.
   *
   * @param oldestAge since the oldest of them began, or zero if there is none
   */
  default void unsettledCounted(long count, Duration oldestAge) {}

  /** A run is resumed: by this node on its own, or else by a retry or a call. */
  default void runResumed(String route, String reference, boolean inBackground) {}

  /** A step was reached, and has ended. Its name is the application's text. */
  default void stepEnded(
      String route, String reference, String step, Steps.Ending ending, Duration took) {}
}
