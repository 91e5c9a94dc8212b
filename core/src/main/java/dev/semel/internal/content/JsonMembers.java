package dev.semel.internal.content;

import dev.semel.internal.ByteWriter;
import java.util.Arrays;
import java.util.TreeSet;

/**
 * Where the members of the open objects stand in a buffer, innermost last. It holds numbers and no
 * objects, which for a million members would keep the collector busy.
 */
final class JsonMembers {
  private final ByteWriter out;

  /** For each member, where it starts, where its name ends, and where it ends. */
  private int[] bounds = new int[3 * 16];

  /** For each member, a hash of its name and then its index; once sorted, its start and length. */
  private long[] order = new long[16];

  private int size;

  JsonMembers(ByteWriter out) {
    this.out = out;
  }

  int size() {
    return size;
  }

  /** Adds the member that ends where the buffer does. */
  void add(int start, int nameEnd) {
    if (size == order.length) {
      order = Arrays.copyOf(order, size + size / 2);
      bounds = Arrays.copyOf(bounds, 3 * order.length);
    }
    byte[] text = out.array();
    int hash = 0;
    for (int i = start; i < nameEnd; i++) {
      hash = (hash ^ text[i]) * 0x01000193;
    }
    bounds[3 * size] = start;
    bounds[3 * size + 1] = nameEnd;
    bounds[3 * size + 2] = out.size();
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
    // In a loop of their own these scattered reads overlap, which a wide object needs.
    for (int place = first; place < size; place++) {
      int at = 3 * (int) order[place];
      order[place] = (long) bounds[at] << 32 | (bounds[at + 2] - bounds[at]);
    }
    return distinct;
  }

  /** Where the member at that place starts, after {@link #sortFrom}. */
  int start(int place) {
    return (int) (order[place] >> 32);
  }

  int length(int place) {
    return (int) order[place];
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
    int a = 3 * (int) one;
    int b = 3 * (int) other;
    return Arrays.compareUnsigned(
        out.array(), bounds[a], bounds[a + 1], out.array(), bounds[b], bounds[b + 1]);
  }
}
