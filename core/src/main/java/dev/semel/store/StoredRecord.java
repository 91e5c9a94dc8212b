package dev.semel.store;

/**
 * A record as a store has it.
 *
 * @param state where it stands by the store's clock
 * @param owner the token of whoever claimed it or last took it over
 * @param data the bytes last written
 */
public record StoredRecord(State state, long owner, byte[] data) {
  /** Where a record stands. */
  public enum State {
    /** Its owner's lease holds. */
    RUNNING,
    /** Its owner fell silent or gave up, so nobody knows what the run did. */
    LAPSED,
    /** It holds the run's result. */
    COMPLETED
  }
}
