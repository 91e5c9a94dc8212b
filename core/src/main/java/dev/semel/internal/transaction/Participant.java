package dev.semel.internal.transaction;

/** Something that must last as long as a transaction, such as a lock. */
public interface Participant {
  /** Throws to have the transaction rolled back. */
  void beforeCommit();

  void ended(boolean committed);
}
