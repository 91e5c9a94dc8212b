package dev.semel.rig;

import static dev.semel.rig.Wait.until;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Several real servers that act as one: a primary under Sentinels, or a cluster. */
public final class RedisGroup implements AutoCloseable {
  private final List<RedisServer> servers = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();

  private RedisGroup() {}

  /** A primary, a replica and three Sentinels, which know the primary as {@code main}. */
  public static RedisGroup withSentinels() {
    var group = new RedisGroup();
    RedisServer primary = RedisServer.start();
    RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + primary.port());
    group.servers.addAll(List.of(primary, replica));
    awaitSync(replica);
    for (int i = 0; i < 3; i++) {
      group.sentinels.add(
          RedisServer.sentinel(
              "sentinel monitor main 127.0.0.1 " + primary.port() + " 2",
              "sentinel down-after-milliseconds main 1000",
              "sentinel failover-timeout main 3000"));
    }
    group.sentinels.forEach(
        sentinel -> until(() -> sentinel.cli("info").contains("slaves=1,sentinels=3")));
    return group;
  }

  /** Three primaries, and if asked a replica for the first. */
  public static RedisGroup cluster(boolean withReplica) {
    var group = new RedisGroup();
    for (int i = 0; i < (withReplica ? 4 : 3); i++) {
      group.servers.add(RedisServer.start("cluster-enabled yes", "cluster-node-timeout 1500"));
    }
    RedisServer first = group.server(0);
    for (int i = 0; i < 3; i++) {
      Stream<String> slots =
          IntStream.range(i * 16384 / 3, (i + 1) * 16384 / 3).mapToObj(Integer::toString);
      group
          .server(i)
          .cli(Stream.concat(Stream.of("cluster", "addslots"), slots).toArray(String[]::new));
      group.server(i).cli("cluster", "set-config-epoch", Integer.toString(i + 1));
    }
    group.servers.stream()
        .skip(1)
        .forEach(node -> first.cli("cluster", "meet", "127.0.0.1", Integer.toString(node.port())));
    group.servers.forEach(
        node -> until(() -> node.cli("cluster", "info").contains("cluster_state:ok")));
    if (withReplica) {
      group.server(3).cli("cluster", "replicate", first.cli("cluster", "myid"));
      awaitSync(group.server(3));
      group.servers.forEach(node -> until(() -> node.cli("cluster", "nodes").contains("slave")));
    }
    return group;
  }

  /** The first is a primary, and the last its replica if it has one. */
  public RedisServer server(int index) {
    return servers.get(index);
  }

  public String url() {
    return sentinels.isEmpty()
        ? "redis-cluster://" + addresses(servers)
        : "redis-sentinel://" + addresses(sentinels) + "#main";
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }

  private static void awaitSync(RedisServer replica) {
    until(() -> replica.cli("info", "replication").contains("master_link_status:up"));
  }

  private static String addresses(List<RedisServer> servers) {
    return servers.stream()
        .map(server -> "127.0.0.1:" + server.port())
        .collect(Collectors.joining(","));
  }
}
