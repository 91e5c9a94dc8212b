package dev.semel.memory;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.memory.internal.MemoryStoreProvider;
import dev.semel.rig.Logs;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final Duration LONG = Duration.ofHours(1);

  private final MemoryStore store = MemoryStore.withBudget(64 * 1024);
  private int next;

  @Test
  void fullStoreRefusesNewKeysAndEvictsNothing() {
    List<Lease> kept = fill(LONG);

    assertThat(kept)
        .hasSizeGreaterThan(20)
        .allSatisfy(lease -> assertThat(store.find(lease.id()).join()).isPresent());
    assertThat(store.claim(kept.get(0), new byte[0]).join().state())
        .isEqualTo(StoredRecord.State.COMPLETED);
  }

  @Test
  void fullStoreStillTakesSmallCompletion() {
    Lease running = lease(LONG);
    store.claim(running, new byte[50]).join();
    fill(LONG);

    assertThatThrownBy(store.complete(running, new byte[5000])::join)
        .cause()
        .hasFieldOrPropertyWithValue("kind", StoreException.Kind.FULL);
    assertThat(store.complete(running, new byte[1000]).join()).isTrue();
  }

  @Test
  void expiredRecordsGiveTheirRoomBack() {
    int capacity = fill(LONG).size();
    store.clear();
    for (int i = 0; i < capacity; i++) {
      Lease lease = lease(Duration.ofMillis(200));
      store.claim(lease, new byte[50]).join();
      store.complete(lease, new byte[1000]).join();
    }

    List<Lease> again = new ArrayList<>();
    until(() -> again.addAll(fill(LONG)) && again.size() >= capacity);
    assertThat(again).hasSize(capacity);
  }

  @Test
  void bodiesGiveWayBeforeClaims() {
    MemoryStore roomy = MemoryStore.withBudget(48 << 20);

    assertThat(storedOf(roomy, 100, 1 << 20)).isBetween(20, 24);
    assertThat(storedOf(roomy, 2000, 16 << 10)).as("ordinary responses").isBetween(700, 1100);
    assertThat(storedOf(roomy, 10_000, 300)).isEqualTo(10_000);
  }

  /** Runs keys that must all be admitted, and counts those whose whole result was taken. */
  private int storedOf(Store store, int keys, int size) {
    int stored = 0;
    var result = new byte[size];
    for (int i = 0; i < keys; i++) {
      Lease lease = lease(LONG);
      store.claim(lease, new byte[50]).join();
      if (store.complete(lease, result).isCompletedExceptionally()) {
        assertThat(store.complete(lease, new byte[60]).join()).isTrue();
      } else {
        stored++;
      }
    }
    return stored;
  }

  @Test
  void refusedWriteOverExpiredRecordGivesItsRoomBackOnce() {
    int capacity = fill(LONG).size();
    store.clear();
    for (int i = 0; i < 20; i++) {
      Lease lease = lease(Duration.ofMillis(1));
      store.complete(lease, new byte[1000]).join();
      long written = System.nanoTime();
      until(() -> System.nanoTime() - written > 2_000_000);

      assertThat(store.complete(lease, new byte[100_000])).isCompletedExceptionally();
    }

    assertThat(fill(LONG)).hasSize(capacity);
  }

  @Test
  void warnsOnceAtEightyPercent() {
    try (var logs = new Logs()) {
      fill(LONG);
      assertThat(logs.text()).containsOnlyOnce("80%");
    }
  }

  @Test
  void budgetComesFromTheUrl() {
    var provider = new MemoryStoreProvider();
    Store small = provider.open("memory?Budget=8kb");

    assertThat(small.claim(lease(LONG), new byte[9000])).isCompletedExceptionally();
    assertThatThrownBy(() -> provider.open("memory?size=1")).hasMessageContaining("budget=64MB");
  }

  private List<Lease> fill(Duration retention) {
    List<Lease> kept = new ArrayList<>();
    for (Lease lease = lease(retention);
        !store.claim(lease, new byte[50]).isCompletedExceptionally();
        lease = lease(retention)) {
      assertThat(store.complete(lease, new byte[1000]).join()).isTrue();
      kept.add(lease);
    }
    return kept;
  }

  private Lease lease(Duration retention) {
    return new Lease(new RecordId("test", "key-" + ++next), next, LONG, retention);
  }
}
