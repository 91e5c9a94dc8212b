package dev.semel.store;

import java.util.Arrays;

/**
 * The beginning of a step's entry, which has its name and state.
 *
 * @param data the first {@link #BYTES} bytes
 * @param size the length of the whole entry
 */
public record StepHead(byte[] data, int size) {
  /** How many bytes of an entry its head has. */
  public static final int BYTES = 640;

  /** The head of a whole entry. */
  public static StepHead of(byte[] entry) {
    return new StepHead(Arrays.copyOf(entry, Math.min(entry.length, BYTES)), entry.length);
  }
}
