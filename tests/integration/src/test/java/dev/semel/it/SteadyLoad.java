package dev.semel.it;

import static dev.semel.rig.Wait.until;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.rig.Answer;
import dev.semel.rig.Io;
import dev.semel.rig.Wait;
import dev.semel.servlet.IdempotencyFilter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;

/** Sends 20 new keys a second, however slowly they are answered, and notes the runs of each. */
final class SteadyLoad implements AutoCloseable {
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, CompletableFuture<Answer>> sent = new ConcurrentHashMap<>();
  private final Map<String, List<Instant>> runs = new ConcurrentHashMap<>();
  private final Site site;

  SteadyLoad(Site site) {
    this.site = site;
    site.handler =
        (request, response) -> {
          runs.computeIfAbsent(
                  IdempotencyFilter.attempt(request).orElseThrow().key(),
                  key -> new CopyOnWriteArrayList<>())
              .add(Instant.now());
          Handler.CREATES.handle(request, response);
        };
    var unused = clock.scheduleWithFixedDelay(this::sendOne, 0, 50, MILLISECONDS);
  }

  void awaitMore(int created) {
    long goal = created() + created;
    until(() -> created() >= goal);
  }

  /**
   * Stops, and retries every key. Each must have run by then, and be replayed unless it ran again.
   * Returns the keys that ran twice, with the time of the first run.
   */
  Map<String, Instant> retryAll(String title) {
    close();
    sent.values().forEach(CompletableFuture::join);
    long answered = created();
    List<String> keys = List.copyOf(sent.keySet());
    List<Answer> retries = Wait.forAll(keys.size(), 8, i -> site.post().key(keys.get(i)).settle());
    Map<String, Instant> twice =
        runs.entrySet().stream()
            .filter(key -> key.getValue().size() > 1)
            .collect(Collectors.toMap(Map.Entry::getKey, key -> key.getValue().get(0)));
    System.out.printf("%s: %d of %d answered keys ran twice%n", title, twice.size(), answered);
    for (int i = 0; i < keys.size(); i++) {
      Answer first = sent.get(keys.get(i)).join();
      assertThat(first.status()).isIn(201, 503);
      if (!twice.isEmpty() && retries.get(i).outcome().equals("500 outcome-unknown")) {
        // A failover that loses writes can fall between a claim and its completion.
        continue;
      }
      if (first.status() == 201 && !twice.containsKey(keys.get(i))) {
        SiteTest.expectReplay(first, retries.get(i));
      } else {
        assertThat(retries.get(i).outcome()).isEqualTo("201");
      }
    }
    return twice;
  }

  @Override
  public void close() {
    clock.shutdown();
    Io.get(() -> clock.awaitTermination(30_000, MILLISECONDS));
  }

  private void sendOne() {
    String key = "key-" + sent.size();
    sent.put(key, site.post().key(key).start());
  }

  private long created() {
    return sent.values().stream()
        .filter(answer -> answer.isDone() && answer.join().status() == 201)
        .count();
  }
}
