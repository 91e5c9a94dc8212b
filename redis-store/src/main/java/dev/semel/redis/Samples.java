package dev.semel.redis;

import static java.util.Comparator.comparingLong;

import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some of the records that this node has completed in one namespace: all of the latest, and ever
 * fewer of the older ones.
 */
final class Samples {
  private static final int LATEST = 64;
  private static final int MOST = 512;

  /** A record that was written soon after {@code at}, in this node's milliseconds. */
  record Sample(Lease lease, long at) {
    boolean outlives(long time) {
      return at + lease.retention().toMillis() > time;
    }
  }

  private final AtomicReferenceArray<@Nullable Sample> latest = new AtomicReferenceArray<>(LATEST);
  private final AtomicInteger next = new AtomicInteger();
  private final Set<Sample> kept = new LinkedHashSet<>();

  /** Takes no lock, as every run calls it. */
  void add(Sample sample) {
    latest.lazySet(Math.floorMod(next.getAndIncrement(), LATEST), sample);
  }

  /** Keeps the latest from being overwritten, and gives all, the oldest first. */
  synchronized List<Sample> keep() {
    long now = System.currentTimeMillis();
    kept.removeIf(sample -> !sample.outlives(now));
    if (kept.size() > MOST) {
      List<Sample> all = new ArrayList<>(kept);
      IntStream.range(0, all.size() / 2).forEach(i -> kept.remove(all.get(2 * i + 1)));
    }
    for (int i = 0; i < LATEST; i++) {
      Sample sample = latest.getAndSet(i, null);
      if (sample != null) {
        kept.add(sample);
      }
    }
    return kept.stream().sorted(comparingLong(Sample::at)).toList();
  }

  /** The record is gone, or is about to be. */
  synchronized void drop(RecordId id) {
    var unused = keep();
    kept.removeIf(sample -> sample.lease().id().equals(id));
  }

  synchronized void drop(List<Sample> samples) {
    samples.forEach(kept::remove);
  }
}
