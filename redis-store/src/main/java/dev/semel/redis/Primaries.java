package dev.semel.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.lettuce.core.api.StatefulRedisConnection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Starts the watch on each {@link Primary}, and keeps what must outlast a connection to it. */
final class Primaries {

  /** By the id that a server takes when it starts. */
  private final Map<String, Quorum> quorums = new ConcurrentHashMap<>();

  private final Safeguards safeguards;
  private final ReplicaWatch replicaWatch;
  private final Runnable onNewServer;

  Primaries(Safeguards safeguards, ReplicaWatch replicaWatch, Runnable onNewServer) {
    this.safeguards = safeguards;
    this.replicaWatch = replicaWatch;
    this.onNewServer = onNewServer;
  }

  Safeguards safeguards() {
    return safeguards;
  }

  ReplicaWatch replicaWatch() {
    return replicaWatch;
  }

  /** Fails if the server, or the user's rights, rule out a command that the safeguards need. */
  CompletableFuture<Primary> watch(
      StatefulRedisConnection<byte[], byte[]> state, String name, Quorum.Witness witness) {
    var connection = new WaitConnection(state);
    CompletableFuture<?> mayWait =
        safeguards.replicas() == 0 ? completedFuture(true) : connection.checkWaitIsAllowed();
    return connection
        .info("default")
        .exceptionallyCompose(this::unlessNeeded)
        .thenCompose(
            info -> {
              if (safeguards.countsReplicas() && !info.tellsOfReplicas()) {
                throw Failures.noInfo("its answer has no connected_slaves");
              }
              var confirmer = new Confirmer(connection, met(info), witness);
              return mayWait.thenApply(yes -> new Primary(connection, confirmer, this, name, info));
            });
  }

  /** Takes note of the server that has given this answer. */
  Quorum met(Info info) {
    String id = info.text("run_id");
    if (id.isEmpty()) {
      return new Quorum(safeguards);
    }
    return quorums.computeIfAbsent(
        id,
        unknown -> {
          onNewServer.run();
          return new Quorum(safeguards);
        });
  }

  private CompletableFuture<Info> unlessNeeded(Throwable failure) {
    String words = String.valueOf(Failures.unwrap(failure).getMessage());
    if (!WaitConnection.isRefusal(failure)) {
      return failedFuture(failure);
    }
    return safeguards.countsReplicas() || !safeguards.allowsEviction()
        ? failedFuture(Failures.noInfo(words))
        : completedFuture(new Info(""));
  }
}
