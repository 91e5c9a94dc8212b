package dev.semel.postgres;

import dev.semel.rig.PostgresServer;
import dev.semel.store.Store;
import dev.semel.testkit.internal.RecoveryContract;
import org.junit.jupiter.api.AutoClose;

class PostgresRecoveryContractTest extends RecoveryContract {
  @AutoClose
  static final Store store = PostgresStore.open(PostgresServer.shared().newDatabase().url());

  @Override
  protected Store store() {
    return store;
  }
}
