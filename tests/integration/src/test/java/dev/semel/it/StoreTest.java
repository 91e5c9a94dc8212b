package dev.semel.it;

import static dev.semel.rig.Wait.until;

import dev.semel.internal.NodeClock;
import dev.semel.servlet.IdempotencyFilterBuilder;
import dev.semel.store.Lease;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that run on every store. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.semel.it.SharedStores#chosen")
abstract class StoreTest extends SiteTest {
  @Parameter String store;
  private Store shared;

  /** The store that all nodes of one test share. */
  Store store() {
    if (shared == null) {
      shared = SharedStores.named(store);
    }
    return shared;
  }

  /**
   * Returns once that much time has passed for the store's records. The memory store's clock is
   * moved on. A server has its own, so there a record is written and watched until it expires.
   */
  void pass(Duration time) {
    if (store() instanceof NodeClock.Source inThisJvm) {
      inThisJvm.clock().advance(time);
      return;
    }
    var timer = new RecordId("timer", UUID.randomUUID().toString());
    store().complete(new Lease(timer, 1, time, time), new byte[1]).join();
    until(() -> store().find(timer).join().isEmpty());
  }

  IdempotencyFilterBuilder settings(String... settings) {
    return Site.settings(settings).store(store()).namespace(UUID.randomUUID().toString());
  }

  Site site(String... settings) {
    return site(settings(settings));
  }

  Site site(IdempotencyFilterBuilder guard) {
    Site site = site(Container.JETTY, guard);
    site.handler = Handler.AS_TOLD;
    return site;
  }
}
