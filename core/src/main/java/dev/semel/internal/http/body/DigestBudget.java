package dev.semel.internal.http.body;

import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Shares a part of the heap among the large bodies that are being digested. Each range of sizes has
 * a queue and a share of its own, so that a body never waits behind much larger ones.
 */
final class DigestBudget {
  /** The heap that digesting takes for each byte of the worst JSON or form. */
  private static final int HEAP_PER_BYTE = 8;

  private record Lane(long largestBody, int shareKb, Semaphore freeKb) {
    Lane(long largestBody, long share) {
      this(largestBody, kilobytes(share), new Semaphore(kilobytes(share), true));
    }
  }

  /** Heap that is set aside until this is closed. */
  interface Grant extends AutoCloseable {
    @Override
    void close();
  }

  private final List<Lane> lanes;

  DigestBudget(long bytes) {
    lanes =
        List.of(
            new Lane(256 << 10, bytes / 16),
            new Lane(2 << 20, bytes / 4),
            new Lane(Long.MAX_VALUE, bytes / 16 * 11));
  }

  /** Waits for room. A body that needs more than its whole share gets that share to itself. */
  Grant reserve(long bodySize) {
    if (bodySize <= Body.LARGEST_IN_HEAP) {
      return () -> {};
    }
    Lane lane =
        lanes.stream().filter(each -> bodySize <= each.largestBody()).findFirst().orElseThrow();
    int costKb = Math.min(kilobytes(bodySize * HEAP_PER_BYTE), lane.shareKb());
    lane.freeKb().acquireUninterruptibly(costKb);
    return () -> lane.freeKb().release(costKb);
  }

  private static int kilobytes(long bytes) {
    return (int) Math.min(bytes / 1024, Integer.MAX_VALUE);
  }
}
