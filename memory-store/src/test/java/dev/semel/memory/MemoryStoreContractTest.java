package dev.semel.memory;

import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import java.util.Optional;

class MemoryStoreContractTest extends StoreContract {
  private final Store store = MemoryStore.create();

  @Override
  protected Store store() {
    return store;
  }

  @Override
  protected Optional<Store> openStoreWithLittleRoom() {
    return Optional.of(MemoryStore.withBudget(4 << 20));
  }
}
