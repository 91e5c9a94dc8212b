package dev.semel.concurrency;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.memory.MemoryStore;
import dev.semel.mysql.MySqlStore;
import dev.semel.postgres.PostgresStore;
import dev.semel.redis.RedisStore;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.redisson.api.RedissonClient;

/** Two nodes that share their locks in one way or another. */
final class Nodes implements AutoCloseable {
  final List<Store> stores = new ArrayList<>();
  final List<Locks> locks = new ArrayList<>();
  final List<RedisServer> servers = new ArrayList<>();
  private final List<RedissonClient> clients = new ArrayList<>();

  Nodes(String kind, List<? extends DataSource> pools, Duration lease) {
    int count = kind.equals("redlock") ? 3 : kind.startsWith("redis") ? 1 : 0;
    Stream.generate(RedisServer::start).limit(count).forEach(servers::add);
    Store memory = MemoryStore.create();
    for (DataSource pool : pools) {
      stores.add(
          switch (kind) {
            case "redis" -> RedisStore.open(servers.get(0).url());
            case "postgres" -> PostgresStore.using(pool);
            case "mysql" -> MySqlStore.using(pool);
            default -> memory;
          });
      Store store = stores.get(stores.size() - 1);

      Locks.Builder builder =
          switch (kind) {
            case "redisson" -> Locks.on(RedissonLocks.on(client(servers.get(0))));
            case "redlock" ->
                Locks.on(RedissonLocks.redlock(servers.stream().map(this::client).toList()));
            default -> Locks.on(store);
          };
      locks.add(builder.lease(lease).wait(Duration.ofSeconds(60)).build());
    }
  }

  EditLocks editLocks(int node) {
    return EditLocks.on(stores.get(node), locks.get(node));
  }

  private RedissonClient client(RedisServer server) {
    var config = new org.redisson.config.Config().setNettyThreads(2).setThreads(2);
    config
        .useSingleServer()
        .setAddress(server.url())
        .setConnectionMinimumIdleSize(1)
        .setRetryAttempts(0);
    clients.add(org.redisson.Redisson.create(config));
    return clients.get(clients.size() - 1);
  }

  @Override
  public void close() {
    locks.forEach(Locks::close);
    stores.forEach(Store::close);
    clients.forEach(client -> client.shutdown(0, 0, SECONDS));
    servers.forEach(RedisServer::close);
  }
}
