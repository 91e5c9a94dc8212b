package dev.semel.internal.http.body;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that bodies may take together while they wait for somebody slow. A server without a
 * thread for each request has no other limit on their number. A body that finds no room goes to a
 * file.
 */
public final class BodyBudget {
  /** For requests, from their first byte until their handler has ended. */
  public static final BodyBudget REQUESTS = new BodyBudget(Runtime.getRuntime().maxMemory() / 16);

  /** For large responses that their clients have not read yet. */
  public static final BodyBudget RESPONSES = new BodyBudget(Runtime.getRuntime().maxMemory() / 16);

  /** A body larger than this leaves a quarter of the budget to the usual, small ones. */
  private static final int SMALL = 4 << 10;

  private final AtomicLong used = new AtomicLong();
  private final long limit;

  BodyBudget(long limit) {
    this.limit = limit;
  }

  /** An empty share. */
  public Share share() {
    return new Share();
  }

  /** The part of the budget that one body has. */
  public final class Share {
    private long size;

    private Share() {}

    /** Adds to the share, unless the budget has no room. */
    public synchronized boolean grow(long bytes) {
      long room = size + bytes <= SMALL ? limit : limit / 4 * 3;
      if (used.getAndUpdate(now -> now + bytes > room ? now : now + bytes) + bytes > room) {
        return false;
      }
      size += bytes;
      return true;
    }

    /** Gives all of it back. It may grow again. */
    public synchronized void release() {
      used.addAndGet(-size);
      size = 0;
    }
  }
}
