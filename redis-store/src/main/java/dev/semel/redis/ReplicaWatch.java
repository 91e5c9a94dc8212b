package dev.semel.redis;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns when a primary has more replicas than the option {@code replicas} says. */
final class ReplicaWatch {
  private static final Logger log = LoggerFactory.getLogger(RedisStore.class);

  private final String server;
  private final int confirming;
  private final AtomicLong mostSeen;

  ReplicaWatch(String server, int confirming) {
    this.server = server;
    this.confirming = confirming;
    mostSeen = new AtomicLong(confirming);
  }

  void check(CompletionStage<Long> replicas) {
    var unused = replicas.thenAccept(this::check);
  }

  void check(Partitions cluster) {
    cluster.stream()
        .filter(node -> node.getSlaveOf() != null && !node.is(RedisClusterNode.NodeFlag.FAIL))
        .collect(groupingBy(RedisClusterNode::getSlaveOf, counting()))
        .values()
        .forEach(this::check);
  }

  void check(long replicas) {
    if (confirming > 0 && mostSeen.getAndAccumulate(replicas, Math::max) < replicas) {
      log.warn(
          "{} has a primary with {} replicas, but replicas={}. One that lacks a record can be"
              + " promoted, and that key would run again. Set replicas={}, or leave the option"
              + " out.",
          server,
          replicas,
          confirming,
          replicas);
    }
  }
}
