package dev.semel.memory;

import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;

class MemoryStoreContractTest extends StoreContract {
  private final Store store = MemoryStore.create();

  @Override
  protected Store store() {
    return store;
  }
}
