package dev.semel.internal.http.body;

import dev.semel.internal.ByteWriter;

/** The bytes of a response that are held, and how many of them the client has been sent. */
public final class ResponseBuffer {
  /** A response of this size is always held, so that large ones cannot crowd out the usual. */
  private static final int OUTSIDE_BUDGET = 64 << 10;

  private final ResponseBudget budget;
  private ByteWriter held = new ByteWriter(0);
  private boolean hasShare;
  private int sent;

  /** Takes the bytes that go to the client. It must not change the array. */
  public interface Sink {
    void write(byte[] bytes, int offset, int length);
  }

  public ResponseBuffer(ResponseBudget budget) {
    this.budget = budget;
  }

  /**
   * Makes room for more bytes, unless the budget has none.
   *
   * @param largest the size that the response cannot pass while it is held
   * @param expected the size that it has declared, or -1
   */
  public boolean reserve(int more, long largest, long expected, ResponseBudget.Need need) {
    long needed = (long) held.size() + more;
    if (needed <= OUTSIDE_BUDGET || needed <= held.array().length) {
      return true;
    }
    long wanted = expected >= needed && expected <= largest ? expected : held.size() * 3L / 2;
    int capacity = (int) Math.max(needed, Math.min(wanted, largest));
    hasShare = budget.resize(this, capacity, need);
    if (hasShare) {
      moveTo(capacity);
    }
    return hasShare;
  }

  public void put(byte[] bytes, int offset, int length) {
    held.put(bytes, offset, length);
  }

  /** Keeps only the first bytes. False if it is too late, as some have been sent. */
  public boolean cutTo(int length) {
    if (sent == 0) {
      held.resize(length);
    }
    return sent == 0;
  }

  public void sendRest(Sink client) {
    client.write(held.array(), sent, held.size() - sent);
    sent = held.size();
  }

  /** All that is held. The array must not be changed. */
  public byte[] bytes() {
    if (held.size() != held.array().length) {
      moveTo(held.size());
    }
    return held.array();
  }

  /** Drops the bytes, and gives their room back. */
  public void clear() {
    sent = 0;
    if (held.array().length > 0) {
      held = new ByteWriter(0);
    }
    if (hasShare) {
      hasShare = false;
      budget.release(this);
    }
  }

  private void moveTo(int capacity) {
    held = new ByteWriter(capacity).put(held.array(), 0, held.size());
  }
}
