package dev.semel.mysql;

import dev.semel.rig.MySqlServer;
import dev.semel.store.Store;
import dev.semel.testkit.internal.RecoveryContract;
import org.junit.jupiter.api.AutoClose;

class MySqlRecoveryContractTest extends RecoveryContract {
  @AutoClose static final Store store = MySqlStore.open(MySqlServer.shared().newDatabase().url());

  @Override
  protected Store store() {
    return store;
  }
}
