package dev.semel.memory;

import dev.semel.store.Store;

/**
 * Keeps records in the heap, within a budget of bytes. It guards one JVM and forgets everything
 * when that stops. It has no thread or connection, so closing it does nothing.
 *
 * <p>A record leaves only when its retention ends, because evicting one would allow a second run.
 * As the store fills it records results as not stored: those over 64KB once it is half full, and
 * those over 1KB at 80%. Only a full store refuses new keys.
 */
public sealed interface MemoryStore extends Store permits SlotStore {
  /** A store whose budget is a tenth of the largest heap. */
  static MemoryStore create() {
    return withBudget(Runtime.getRuntime().maxMemory() / 10);
  }

  /**
   * A store whose records take at most this many bytes.
   *
   * @throws IllegalArgumentException if that is less than 4KB
   */
  static MemoryStore withBudget(long bytes) {
    if (bytes < 4096) {
      throw new IllegalArgumentException(
          "the budget must be at least 4KB, not " + bytes + " bytes");
    }
    return new SlotStore(new Budget(bytes));
  }

  /** Forgets every record, running ones too. For use between tests. */
  void clear();
}
