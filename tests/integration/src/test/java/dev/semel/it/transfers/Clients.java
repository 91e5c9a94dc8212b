package dev.semel.it.transfers;

import static dev.semel.rig.Wait.until;

import dev.semel.rig.Answer;
import dev.semel.rig.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Clients that send transfers to any node. Half retry until they know, and half never do. */
final class Clients {
  private static final int COUNT = 16;
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Set<Integer> NOT_FINAL = Set.of(0, 409, 503);

  final Map<String, Answer> answers = new ConcurrentHashMap<>();

  /** Transfers whose client got no answer, and went away. */
  final Set<String> givenUp = ConcurrentHashMap.newKeySet();

  private final List<TransferNode> nodes;
  private final boolean halfAreRefused;
  private final CompletableFuture<?> running;
  private volatile boolean paused;
  private volatile boolean stopped;

  Clients(List<TransferNode> nodes, boolean halfAreRefused) {
    this.nodes = nodes;
    this.halfAreRefused = halfAreRefused;
    running =
        CompletableFuture.runAsync(
            () -> Wait.forAll(COUNT, COUNT, client -> send(client % 2 == 0)),
            task -> new Thread(task).start());
  }

  /** Retries go on, but no transfer begins. That leaves the processors to a node that starts. */
  void pause(boolean pause) {
    paused = pause;
  }

  /** Waits for the transfers that are under way. */
  void stop() {
    stopped = true;
    running.join();
  }

  private boolean send(boolean retries) {
    while (until(PATIENCE, () -> stopped || !paused, go -> go) && !stopped) {
      boolean refused = halfAreRefused && ThreadLocalRandom.current().nextBoolean();
      String id = (refused ? Transfer.REFUSED : "") + UUID.randomUUID();
      Answer answer = until(PATIENCE, () -> sendToAnyNode(id), got -> !retries || isFinal(got));
      if (isFinal(answer)) {
        answers.put(id, answer);
      } else {
        givenUp.add(id);
      }
    }
    return true;
  }

  private Answer sendToAnyNode(String id) {
    return nodes.get(ThreadLocalRandom.current().nextInt(nodes.size())).transfer(id).send();
  }

  private static boolean isFinal(Answer answer) {
    return !NOT_FINAL.contains(answer.status());
  }
}
