package dev.semel.it;

import static dev.semel.it.ResumingNode.finishedBy;
import static dev.semel.it.ResumingNode.leaveDue;
import static dev.semel.it.ResumingNode.padded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.memory.MemoryStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.Child;
import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * For {@code scripts/stress}: ten times the backlog takes at most twelve times as long. Of 200 runs
 * one has arguments of 950KB, and nine of 20KB. A store with a server is drained in a 256MB heap.
 */
@Timeout(1800)
class BacklogCheck extends SiteTest {

  @ParameterizedTest
  @ValueSource(strings = {"memory", "REDIS", "CLUSTER", "POSTGRES", "MYSQL"})
  void timeGrowsWithTheBacklogAndNoFaster(String kind) throws InterruptedException {
    Duration few = drain(kind, 2_000);
    Duration many = drain(kind, 20_000);

    System.out.printf(
        "records: %s drains 2,000 due runs in %d ms, and 20,000 in %d ms%n",
        kind, few.toMillis(), many.toMillis());
    assertThat(many).isLessThanOrEqualTo(few.multipliedBy(12));
  }

  private Duration drain(String kind, int runs) throws InterruptedException {
    if (kind.equals("memory")) {
      Store store = closing(MemoryStore.withBudget(512 << 20));
      leaveDue(store, runs, BacklogCheck::argument);
      Queue<String> paid = new ConcurrentLinkedQueue<>();
      var unused = ResumingNode.pay(closing(Semel.builder().store(store).build()), paid::add);
      return timeToDrain(store, runs, () -> List.copyOf(paid));
    }
    String url =
        kind.equals("MYSQL")
            ? MySqlServer.shared().newDatabase().url()
            : StoreUrls.valueOf(kind).start(this::closing);
    Store store = closing(url.startsWith("redis") ? RedisStore.open(url) : SqlStores.open(url));
    leaveDue(store, runs, BacklogCheck::argument);
    try (Child node = ResumingNode.start(url)) {
      Duration time = timeToDrain(store, runs, () -> finishedBy(node));
      assertThat(node.output()).doesNotContain("OutOfMemoryError");
      return time;
    }
  }

  /** From the first run to the last, which leaves out the node's start-up. */
  private static Duration timeToDrain(Store store, int runs, Supplier<List<String>> paid)
      throws InterruptedException {
    while (paid.get().isEmpty()) {
      Thread.sleep(5);
    }
    long start = System.nanoTime();
    while (!store.page("semel", null, 1).join().isEmpty()) {
      Thread.sleep(50);
    }
    Duration time = Duration.ofNanos(System.nanoTime() - start);
    assertThat(paid.get()).hasSize(runs).doesNotHaveDuplicates();
    return time;
  }

  private static String argument(int i) {
    return padded("run" + i, i % 200 == 0 ? 950_000 : i % 20 == 0 ? 20_000 : 0);
  }
}
