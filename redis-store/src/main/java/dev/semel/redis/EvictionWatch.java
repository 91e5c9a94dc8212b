package dev.semel.redis;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of a server that may drop records, which would allow a second run. */
final class EvictionWatch {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final Pattern POLICY = Pattern.compile("maxmemory_policy:([\\w-]+)");

  private final AtomicBoolean warned = new AtomicBoolean();
  private final String server;

  EvictionWatch(String server) {
    this.server = server;
  }

  /** Asks {@code INFO}, since managed services refuse {@code CONFIG}. */
  void check(Server.Connection connection) {
    var unused =
        connection
            .commands()
            .info("memory")
            .thenAccept(
                info -> {
                  Matcher policy = POLICY.matcher(info);
                  if (policy.find()
                      && !policy.group(1).equals("noeviction")
                      && !warned.getAndSet(true)) {
                    log.warn(
                        "{} has maxmemory-policy {}, so it may evict records, and a retry would"
                            + " then run again. Set it to noeviction.",
                        server,
                        policy.group(1));
                  }
                });
  }
}
