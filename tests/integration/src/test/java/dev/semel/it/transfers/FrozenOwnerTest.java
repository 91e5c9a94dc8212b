package dev.semel.it.transfers;

import static dev.semel.rig.Wait.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.it.transfers.Provider.Place;
import dev.semel.it.transfers.TransferNode.Mode;
import dev.semel.rig.Answer;
import dev.semel.rig.Database;
import dev.semel.rig.RedisServer;
import dev.semel.rig.SqlServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A node is stopped by a signal with two transfers at each point, and stays so past its lease. When
 * it wakes, another node has finished one of each two, and is at the same point with the other.
 */
class FrozenOwnerTest {
  private static final List<String> CALLS =
      List.of("before-charge", "in-charge", "before-mail", "in-mail", "end");
  private static final List<String> WRITES =
      List.of("before-open", "in-open", "before-settle", "in-settle");
  private static final Duration PATIENCE = Duration.ofSeconds(50);

  @AutoClose private final Provider provider = new Provider();

  @ParameterizedTest
  @MethodSource("dev.semel.it.transfers.KilledTransfersTest#servers")
  void noStepCommitsTwice(SqlServer server) {
    Database database = server.newDatabase(Transfer.SCHEMA);

    Map<String, Answer> answers =
        freezeAt(database.url(), Stream.concat(WRITES.stream(), CALLS.stream()).toList());

    assertThat(new Books(database, provider).faults(answers)).isEmpty();
  }

  @Test
  void noChargeOrMailIsDoubledOnRedis() {
    try (RedisServer redis = RedisServer.start()) {
      Map<String, Answer> answers = freezeAt(redis.url(), CALLS);

      assertThat(answers.values()).allMatch(answer -> answer.text().equals("0 charge-1"));
      for (Map<String, Integer> made : List.of(provider.charges, provider.mails)) {
        assertThat(made).containsOnlyKeys(answers.keySet());
        assertThat(made.values()).containsOnly(1);
      }
    }
  }

  /** Returns what a last retry is told about each transfer. */
  private Map<String, Answer> freezeAt(String store, List<String> points) {
    List<Place> overtaken = places("owner", "finished", points);
    List<Place> raced = places("owner", "resumed", points);
    List<Place> frozen = Stream.concat(overtaken.stream(), raced.stream()).toList();
    List<Place> resuming = places("successor", "resumed", points);
    Stream.concat(frozen.stream(), resuming.stream()).forEach(provider::hold);

    try (var owner = new TransferNode("owner", store, provider, Mode.WATCHED_STEPS, "2s")) {
      assertThat(owner.transfer("warm-up").settle().status()).isIn(200, 201);
      Map<Place, CompletableFuture<Answer>> woken = new HashMap<>();
      frozen.forEach(place -> woken.put(place, owner.transfer(place.transfer()).start()));
      awaitAt(frozen);
      owner.process.freeze();
      frozen.forEach(provider::letGo);

      try (var successor =
          new TransferNode("successor", store, provider, Mode.WATCHED_STEPS, "5m")) {
        overtaken.forEach(place -> successor.transfer(place.transfer()).settle());
        resuming.forEach(place -> resumeUpTo(successor, place));
        int visitsBeforeWaking = provider.visited.size();

        owner.process.thaw();
        woken.forEach((place, answer) -> expectStopped(place, answer.join(), visitsBeforeWaking));
        resuming.forEach(provider::letGo);

        Map<String, Answer> answers = new HashMap<>();
        Stream.concat(Stream.of("warm-up"), frozen.stream().map(Place::transfer))
            .forEach(id -> answers.put(id, owner.transfer(id).settle()));
        return answers;
      }
    }
  }

  /** The successor may resume it by itself, or for this client. */
  private void resumeUpTo(TransferNode successor, Place place) {
    while (!provider.visited.contains(place)) {
      CompletableFuture<Answer> retry = successor.transfer(place.transfer()).start();
      until(PATIENCE, () -> retry.isDone() || provider.visited.contains(place), over -> over);
      assertThat(retry.isDone() ? retry.join().status() : 409).isEqualTo(409);
    }
  }

  /**
   * The woken owner may get into the step that it stood before, unless that is the mail, and never
   * past it. An owner that had done all its steps may tell their result, which is the true one.
   */
  private void expectStopped(Place place, Answer answer, int visitsBeforeWaking) {
    String allowed =
        place.point().equals("before-mail") ? "" : place.point().replace("before", "in");
    assertThat(provider.visited.stream().skip(visitsBeforeWaking))
        .filteredOn(visit -> visit.node().equals("owner"))
        .filteredOn(visit -> visit.transfer().equals(place.transfer()))
        .allMatch(visit -> visit.point().equals(allowed));
    if (!place.point().equals("end")) {
      assertThat(answer.status()).as("%s: %s", place, answer.text()).isIn(200, 409, 503);
    }
  }

  private void awaitAt(List<Place> places) {
    until(PATIENCE, () -> provider.visited.containsAll(places), all -> all);
  }

  private static List<Place> places(String node, String fate, List<String> points) {
    return points.stream().map(point -> new Place(node, fate + "-" + point, point)).toList();
  }
}
