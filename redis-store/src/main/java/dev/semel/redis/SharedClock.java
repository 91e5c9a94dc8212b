package dev.semel.redis;

/**
 * The time that all nodes agree on: that of the server with the list. It says when to look at a
 * run. Whether a lease has ended goes by the record's TTL alone.
 */
final class SharedClock {
  private volatile long offset;

  long millis() {
    return System.currentTimeMillis() + offset;
  }

  /** Moves this clock only as far as the server's answer proves it wrong. */
  Request<Boolean> set(String namespace) {
    return (connection, caller) -> {
      long sent = System.currentTimeMillis();
      return Lua.INDEX
          .call(connection, caller, new byte[][] {Layout.list(namespace)}, Lua.text("time"))
          .thenApply(
              time -> {
                long server =
                    Long.parseLong(Lua.textOf(time.get(0))) * 1000
                        + Long.parseLong(Lua.textOf(time.get(1))) / 1000;
                long least = server - System.currentTimeMillis();
                offset = Math.max(least, Math.min(offset, server - sent));
                return true;
              });
    };
  }
}
