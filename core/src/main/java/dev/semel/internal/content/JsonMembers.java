package dev.semel.internal.content;

import static dev.semel.internal.content.JsonPieces.endOf;
import static dev.semel.internal.content.JsonPieces.startOf;

import java.util.Arrays;
import java.util.TreeSet;

/** The names and values of the open objects' members, innermost last. */
final class JsonMembers {
  private final JsonPieces pieces;

  /** For each member, its name and then its value. */
  private long[] parts = new long[2 * 16];

  /** For each member, a hash of its name and then its index. */
  private long[] order = new long[16];

  private int size;

  JsonMembers(JsonPieces pieces) {
    this.pieces = pieces;
  }

  int size() {
    return size;
  }

  void add(long name, long value) {
    if (size == order.length) {
      order = Arrays.copyOf(order, size + size / 2);
      parts = Arrays.copyOf(parts, 2 * order.length);
    }
    byte[] text = pieces.arrayOf(name);
    int hash = 0;
    for (int i = startOf(name); i < endOf(name); i++) {
      hash = (hash ^ text[i]) * 0x01000193;
    }
    parts[2 * size] = name;
    parts[2 * size + 1] = value;
    order[size] = (long) hash << 32 | size;
    size++;
  }

  /** Orders the members from one on, by hash and then by name. False if two have one name. */
  boolean sortFrom(int first) {
    Arrays.sort(order, first, size);
    boolean distinct = true;
    for (int from = first, to; from < size; from = to) {
      to = from + 1;
      while (to < size && order[to] >> 32 == order[from] >> 32) {
        to++;
      }
      distinct &= to == from + 1 || sortByName(from, to);
    }
    return distinct;
  }

  /**
   * The name and value of each member at these places, after {@link #sortFrom}. In a loop of their
   * own the scattered reads overlap, which a wide object needs.
   */
  long[] between(int from, int to) {
    var sorted = new long[2 * (to - from)];
    for (int place = from; place < to; place++) {
      int member = (int) order[place];
      sorted[2 * (place - from)] = parts[2 * member];
      sorted[2 * (place - from) + 1] = parts[2 * member + 1];
    }
    return sorted;
  }

  void dropFrom(int first) {
    size = first;
  }

  private boolean sortByName(int from, int to) {
    var sorted = new TreeSet<Long>(this::compareNames);
    for (int place = from; place < to; place++) {
      if (!sorted.add(order[place])) {
        return false;
      }
    }
    int place = from;
    for (long member : sorted) {
      order[place++] = member;
    }
    return true;
  }

  private int compareNames(long one, long other) {
    long a = parts[2 * (int) one];
    long b = parts[2 * (int) other];
    return Arrays.compareUnsigned(
        pieces.arrayOf(a), startOf(a), endOf(a), pieces.arrayOf(b), startOf(b), endOf(b));
  }
}
