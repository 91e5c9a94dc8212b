package dev.semel.concurrency;

import dev.semel.concurrency.internal.LockSettings;
import dev.semel.concurrency.internal.LockTable;
import dev.semel.internal.settings.Settings;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.function.Function;

/** Named locks. Keep one for the whole application. Semel implements this, and may add methods. */
public interface Locks extends AutoCloseable {
  /** Locks in a store, which stays open. It has 2 seconds to answer each call. */
  static Builder on(Store store) {
    return new Builder(options -> new LockTable(store, options));
  }

  /** Locks that live elsewhere. */
  static Builder on(LockProvider provider) {
    return new Builder(options -> new LockTable(provider, options));
  }

  /**
   * The lock of a name. This takes nothing yet.
   *
   * @throws IllegalArgumentException if the name is null or blank
   */
  NamedLock named(String name);

  /** Stops renewing. Locks that are still held lapse. */
  @Override
  void close();

  /** The options of named locks. A bad value throws {@link IllegalArgumentException}. */
  final class Builder {
    private final Function<LockTable.Options, Locks> table;
    private String namespace = Settings.NAMESPACE.fallback();
    private Duration wait = LockSettings.WAIT.initial();
    private Duration lease = LockSettings.LEASE.initial();

    private Builder(Function<LockTable.Options, Locks> table) {
      this.table = table;
    }

    /** Keeps applications apart in one store. Default: {@code semel}. */
    public Builder namespace(String namespace) {
      this.namespace = Settings.NAMESPACE.parse(namespace);
      return this;
    }

    /** How long a call waits for a lock. Default: 5 seconds. */
    public Builder wait(Duration wait) {
      this.wait = LockSettings.WAIT.parse(wait.toString());
      return this;
    }

    /** How long a lock outlasts a node that has fallen silent. Default: 30 seconds. */
    public Builder lease(Duration lease) {
      this.lease = LockSettings.LEASE.parse(lease.toString());
      return this;
    }

    /**
     * Makes the locks. It waits up to 8 seconds for a store, but one that is down does not stop it.
     */
    public Locks build() {
      return table.apply(
          new LockTable.Options(namespace, wait, lease, Settings.STORE_TIMEOUT.initial()));
    }
  }
}
