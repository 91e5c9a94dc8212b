package dev.semel.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.semel.redis.internal.ListedNodes;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the client for a URL, with options that suit a path every write goes through. */
final class OwnClient {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);
  private static final Duration REFRESH = Duration.ofSeconds(2);

  private OwnClient() {}

  static Server open(RedisUrl url) {
    ClientResources resources =
        ClientResources.builder()
            .ioThreadPoolSize(2)
            .computationThreadPoolSize(2)
            .nettyCustomizer(
                new NettyCustomizer() {
                  /** Commands from concurrent requests then share one system call. */
                  @Override
                  public void afterChannelInitialized(Channel channel) {
                    channel.pipeline().addFirst(new FlushConsolidationHandler(256, true));
                  }
                })
            .build();
    AbstractRedisClient client = url.cluster() ? cluster(url, resources) : single(url, resources);
    Supplier<AbstractRedisClient> clients = () -> client;
    return new Server(
        url.cluster() || url.uris().size() == 1 ? clients : new ListedNodes(clients, url.uris()),
        same -> url.uris().get(0),
        url.cluster(),
        url.name(),
        url.safeguards(),
        () -> shutDown(client, resources));
  }

  private static RedisClient single(RedisUrl url, ClientResources resources) {
    var client = RedisClient.create(resources, url.uris().get(0));
    client.setOptions(options(url).autoReconnect(false).build());
    return client;
  }

  private static RedisClusterClient cluster(RedisUrl url, ClientResources resources) {
    var client = RedisClusterClient.create(resources, url.uris());
    client.setOptions(
        ClusterClientOptions.builder(options(url).build())
            .validateClusterNodeMembership(false)
            .topologyRefreshOptions(
                ClusterTopologyRefreshOptions.builder()
                    .enableAllAdaptiveRefreshTriggers()
                    .adaptiveRefreshTriggersTimeout(REFRESH)
                    .build())
            .build());
    return client;
  }

  /** Lettuce times no command out, since {@code store-timeout} does. */
  private static ClientOptions.Builder options(RedisUrl url) {
    return ClientOptions.builder()
        .sslOptions(url.tls())
        .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
        .timeoutOptions(TimeoutOptions.create())
        .socketOptions(SocketOptions.builder().connectTimeout(REFRESH).keepAlive(true).build());
  }

  private static void shutDown(AbstractRedisClient client, ClientResources resources) {
    try {
      client.shutdown(Duration.ZERO, REFRESH);
      resources.shutdown(0, REFRESH.toMillis(), MILLISECONDS).await(REFRESH.toMillis());
      if (GlobalEventExecutor.class.getClassLoader() != ClassLoader.getSystemClassLoader()) {
        // Netty's last thread idles for a second, and would outlive an undeployed application.
        GlobalEventExecutor.INSTANCE.awaitInactivity(REFRESH.toMillis(), MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      log.warn("The Redis client did not shut down cleanly", e);
    }
  }
}
