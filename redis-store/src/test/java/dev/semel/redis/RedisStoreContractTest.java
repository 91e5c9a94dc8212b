package dev.semel.redis;

import dev.semel.rig.RedisGroup;
import dev.semel.rig.RedisServer;
import dev.semel.store.Store;
import dev.semel.testkit.StoreContract;
import io.lettuce.core.RedisClient;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

class RedisStoreContractTest {
  @Nested
  class Standalone extends StoreContract {
    @AutoClose static final RedisServer redis = RedisServer.start();
    @AutoClose static final Store store = RedisStore.open(redis.url());
    @AutoClose static final RedisServer small = RedisServer.start("maxmemory 8mb");

    @Override
    protected Store store() {
      return store;
    }

    @Override
    protected Optional<Store> openStoreWithLittleRoom() {
      small.cli("flushall");
      return Optional.of(RedisStore.open(small.url()));
    }

    @Override
    protected Optional<Store> openUnreachableStore() {
      try (RedisServer stopped = RedisServer.start()) {
        stopped.process().kill();
        return Optional.of(RedisStore.open(stopped.url()));
      }
    }
  }

  @Nested
  class ApplicationsClient extends StoreContract {
    @AutoClose static final RedisServer redis = RedisServer.start();
    @AutoClose static final RedisClient client = RedisClient.create(redis.url());
    @AutoClose static final Store store = RedisStore.using(client);

    @Override
    protected Store store() {
      return store;
    }
  }

  @Nested
  class Sentinel extends StoreContract {
    @AutoClose static final RedisGroup redis = RedisGroup.withSentinels();
    @AutoClose static final Store store = RedisStore.open(redis.url());

    @Override
    protected Store store() {
      return store;
    }
  }

  @Nested
  class ClusterWithReplicas extends StoreContract {
    @AutoClose static final RedisGroup redis = RedisGroup.cluster(true);
    @AutoClose static final Store store = RedisStore.open(redis.url());

    @Override
    protected Store store() {
      return store;
    }
  }

  @Nested
  class Cluster extends StoreContract {
    @AutoClose static final RedisGroup redis = RedisGroup.cluster(false);
    @AutoClose static final Store store = RedisStore.open(redis.url());

    @Override
    protected Store store() {
      return store;
    }
  }
}
