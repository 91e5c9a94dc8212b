package dev.semel.rig;

import static dev.semel.rig.Wait.until;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Several real servers that act as one: a primary and its replicas, with or without Sentinels, or a
 * cluster. The first primary is reached through a {@link RedisProxy}, except in a cluster with no
 * replicas.
 */
public final class RedisGroup implements AutoCloseable {
  private final List<RedisServer> servers = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();
  private final RedisProxy proxy = new RedisProxy();
  private boolean isCluster;

  private RedisGroup() {}

  /** A primary and replicas, with more lines of configuration for each. */
  public static RedisGroup replicated(int replicas, String... config) {
    var group = new RedisGroup();
    group.proxy.before(group.start(config, "replica-announce-port " + group.proxy.port()));
    for (int i = 1; i <= replicas; i++) {
      // Sentinel promotes the first replica, however far behind it is.
      group.start(config, "replicaof 127.0.0.1 " + group.proxy.port(), "replica-priority " + i);
    }
    awaitReplicas(group.server(0), replicas);
    return group;
  }

  /** A primary, a replica and three Sentinels, which know the primary as {@code main}. */
  public static RedisGroup withSentinels() {
    return withSentinels(1);
  }

  public static RedisGroup withSentinels(int replicas, String... config) {
    RedisGroup group = replicated(replicas, config);
    for (int i = 0; i < 3; i++) {
      group.sentinels.add(
          RedisServer.sentinel(
              "sentinel monitor main 127.0.0.1 " + group.proxy.port() + " 2",
              "sentinel down-after-milliseconds main 1000",
              "sentinel failover-timeout main 3000"));
    }
    group.sentinels.forEach(
        sentinel ->
            until(() -> sentinel.cli("info").contains("slaves=" + replicas + ",sentinels=3")));
    return group;
  }

  /** Three primaries, and if asked a replica for each. */
  public static RedisGroup cluster(boolean withReplicas) {
    var group = new RedisGroup();
    group.isCluster = true;
    String[] config = {"cluster-enabled yes", "cluster-node-timeout 1500"};
    RedisServer first = group.start(config);
    if (withReplicas) {
      group.proxy.before(first);
      first.cli("config", "set", "cluster-announce-port", Integer.toString(group.proxy.port()));
    }
    for (int i = 1; i < (withReplicas ? 6 : 3); i++) {
      group.start(config);
    }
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
    if (withReplicas) {
      for (int i = 0; i < 3; i++) {
        group.server(i + 3).cli("cluster", "replicate", group.server(i).cli("cluster", "myid"));
      }
      group.servers.subList(0, 3).forEach(primary -> awaitReplicas(primary, 1));
      group.servers.forEach(
          node -> until(() -> node.cli("cluster", "nodes").split("slave", -1).length == 4));
    }
    return group;
  }

  /** The primaries come first, and then their replicas in the same order. */
  public RedisServer server(int index) {
    return servers.get(index);
  }

  /** The replica that takes the first primary's place. */
  public RedisServer successor() {
    return server(isCluster ? 3 : 1);
  }

  public RedisServer sentinel(int index) {
    return sentinels.get(index);
  }

  public RedisProxy proxy() {
    return proxy;
  }

  public String url() {
    return url("");
  }

  /** With options, such as {@code replicas=1}. */
  public String url(String options) {
    String query = options.isEmpty() ? "" : "?" + options;
    if (!sentinels.isEmpty()) {
      return "redis-sentinel://" + addresses(sentinels) + query + "#main";
    }
    return (isCluster
            ? "redis-cluster://" + addresses(servers)
            : "redis://127.0.0.1:" + proxy.port())
        + query;
  }

  /** Starts a planned failover to the successor. */
  public void failOver() {
    until(
        () ->
            isCluster
                ? successor().cli("cluster", "failover")
                : sentinel(2).cli("sentinel", "failover", "main"),
        "OK"::equals);
  }

  /** Reads the log, as Sentinel closes the connections of a server that it promotes. */
  public void awaitPromotion() {
    successor().process().awaitOutput(isCluster ? "Failover election won" : "MASTER MODE enabled");
  }

  /** Returns once that many replicas acknowledge what the primary sends. */
  public static void awaitReplicas(RedisServer primary, int replicas) {
    until(
        () ->
            primary.cli("info", "replication").split("state=online,offset=[1-9]", -1).length
                > replicas);
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
    proxy.close();
  }

  private RedisServer start(String[] config, String... more) {
    // The pings give a new replica something to acknowledge.
    RedisServer server =
        RedisServer.start(
            Stream.of(config, more, new String[] {"repl-ping-replica-period 1"})
                .flatMap(Stream::of)
                .toArray(String[]::new));
    servers.add(server);
    return server;
  }

  private static String addresses(List<RedisServer> servers) {
    return servers.stream()
        .map(server -> "127.0.0.1:" + server.port())
        .collect(Collectors.joining(","));
  }
}
