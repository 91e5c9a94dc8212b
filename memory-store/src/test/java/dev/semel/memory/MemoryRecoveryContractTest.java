package dev.semel.memory;

import dev.semel.store.Store;
import dev.semel.testkit.internal.RecoveryContract;

class MemoryRecoveryContractTest extends RecoveryContract {
  private final Store store = MemoryStore.create();

  @Override
  protected Store store() {
    return store;
  }
}
